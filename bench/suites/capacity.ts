/** What one `serve` process carries. Set BENCH_DATABASE_URL and BENCH_REDIS_URL, to empty servers, for a second row. */
import { setTimeout as sleep } from 'node:timers/promises';
import { startQuickServices } from '../support/quick-services.ts';
import { CLI, startServer } from '../support/server-process.ts';
import { inParallel, median, type Suite } from '../support/suite.ts';

const PEOPLE = 250;
const OPEN_STREAMS = 200;

async function measure(env: Record<string, string>) {
  const services = await startQuickServices();
  const bot = await startServer([CLI, 'serve'], { ...services.env, ...env });
  const ask = (afterMs = 0) => sleep(afterMs).then(() => services.ask(bot.url, PEOPLE));
  await inParallel(50, 500, () => ask());
  const startedAt = performance.now();
  const burst = (await inParallel(50, 1000, () => ask())).length / ((performance.now() - startedAt) / 1000);

  services.pace = { slackMs: 50, firstWordMs: 300, wordMs: 15 };
  const before = bot.cpuMs();
  const firstMs = await inParallel(OPEN_STREAMS, 3 * OPEN_STREAMS, (index) =>
    ask(index < OPEN_STREAMS ? index * 16 : 0),
  );
  const row = {
    'burst replies/s': burst,
    'CPU ms a reply, 200 open': (bot.cpuMs() - before) / firstMs.length,
    'first text ms over floor': median(firstMs) - 350,
    'peak MB': bot.peakRssMb(),
  };
  await bot.stop();
  await services.close();
  return row;
}

export default (async () => {
  const { BENCH_DATABASE_URL: DATABASE_URL, BENCH_REDIS_URL: REDIS_URL } = process.env;
  const scaled = DATABASE_URL && REDIS_URL && { DATABASE_URL, REDIS_URL, CREWCALL_SECRET: 'for this benchmark alone' };
  return { SQLite: await measure({}), ...(scaled && { 'Postgres and Redis': await measure(scaled) }) };
}) satisfies Suite;
