/** Streamed chat replies in Slack, with default settings, beside the peers on request. */
import { setTimeout as sleep } from 'node:timers/promises';
import { installPeers } from '../support/peers.ts';
import { type Pace, startQuickServices } from '../support/quick-services.ts';
import { CLI, startServer } from '../support/server-process.ts';
import { inParallel, median, medianOf, type Suite, type Table } from '../support/suite.ts';

const INSTANT: Pace = { slackMs: 0, firstWordMs: 0, wordMs: 0 };
const PACED: Pace = { slackMs: 50, firstWordMs: 300, wordMs: 15 };
const THREADS = 50;
/** Enough that nobody reaches the limit on requests a minute. */
const PEOPLE = 250;
const BURST_MS = 3000;

async function measure(args: string[]) {
  const services = await startQuickServices();
  let bot = await startServer(args, services.env, services.isReady);
  const { readyMs } = bot;
  const ask = (afterMs = 0) => sleep(afterMs).then(() => services.ask(bot.url, PEOPLE));
  async function burst() {
    const startedAt = performance.now();
    let count = 0;
    await inParallel(THREADS, THREADS, async () => {
      for (; performance.now() - startedAt < BURST_MS; count++) await services.ask(bot.url, PEOPLE);
    });
    return count / ((performance.now() - startedAt) / 1000);
  }

  services.pace = INSTANT;
  await inParallel(THREADS, PEOPLE, () => ask());
  await burst();
  const repliesPerSecond = await burst();

  services.pace = PACED;
  const before = { cpuMs: bot.cpuMs(), calls: services.slackCalls };
  const paced = await inParallel(THREADS, 150, (index) => ask(index < THREADS ? index * 20 : 0));
  const cpuMs = (bot.cpuMs() - before.cpuMs) / paced.length;
  const slackCalls = (services.slackCalls - before.calls) / paced.length;
  const firstMs = median(await inParallel(11, 11, (index) => ask(index * 150)));

  await bot.stop();
  bot = await startServer(args, services.env, services.isReady);
  services.pace = { ...PACED, stallAfter: 60 };
  await inParallel(1000, 1000, (index) => ask(index * 2));
  await sleep(2000);
  const peakMb = bot.peakRssMb();
  await bot.stop();
  await services.close();
  return {
    'CPU ms a reply': cpuMs,
    'Slack calls a reply': slackCalls,
    'burst replies/s': repliesPerSecond,
    'first text ms over floor': firstMs - PACED.slackMs - PACED.firstWordMs,
    'MB at 1,000 streams': peakMb,
    'ms to ready': readyMs,
  };
}

export default (({ withPeers, rounds }) => {
  const bots = { Crewcall: [CLI, 'serve'], ...(withPeers && installPeers()) };
  return medianOf(rounds, async () => {
    const table: Table = {};
    for (const [name, args] of Object.entries(bots)) table[name] = await measure(args);
    return table;
  });
}) satisfies Suite;
