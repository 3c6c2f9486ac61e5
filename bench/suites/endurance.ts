/** Whether memory stays flat over 50,000 replies. */
import { startQuickServices } from '../support/quick-services.ts';
import { CLI, startServer } from '../support/server-process.ts';
import { inParallel, type Suite, type Table } from '../support/suite.ts';

const STAGE = 10_000;

export default (async () => {
  const services = await startQuickServices();
  const bot = await startServer([CLI, 'serve'], services.env);
  const table: Table = {};
  for (let done = STAGE; done <= 5 * STAGE; done += STAGE) {
    const startedAt = performance.now();
    await inParallel(50, STAGE, () => services.ask(bot.url, 5000));
    table[`after ${done}`] = { MB: bot.rssMb(), 'replies/s': STAGE / ((performance.now() - startedAt) / 1000) };
  }
  await bot.stop();
  await services.close();
  return table;
}) satisfies Suite;
