/** CPU for one paced reply on each platform, through its strict stand-in. */
import { setTimeout as sleep } from 'node:timers/promises';
import { startAnthropic } from '../../test/stand-ins/anthropic.ts';
import { startDiscord } from '../../test/stand-ins/discord.ts';
import { startSlack } from '../../test/stand-ins/slack.ts';
import { startTeams } from '../../test/stand-ins/teams.ts';
import type { ChatPlatform } from '../../test/support/chat-platform.ts';
import { WORDS } from '../support/quick-services.ts';
import { CLI, startServer } from '../support/server-process.ts';
import { inParallel, medianOf, type Suite } from '../support/suite.ts';

/** Few enough to stay under Discord's 50 requests a second. */
const THREADS = 20;

async function measure(chat: ChatPlatform) {
  const model = await startAnthropic(() => ({ text: WORDS, firstTokenMs: 300, deltaMs: 15 }));
  const bot = await startServer([CLI, 'serve'], {
    ...chat.env,
    ...model.env,
    CREWCALL_MAX_REQUESTS_PER_MINUTE: '1000',
  });
  await chat.attach(bot.url);
  async function ask(index: number) {
    await sleep(index < THREADS ? index * 150 : 0);
    const thread = await chat.say('what should we order?', { mention: true });
    while (!thread.messages().some(({ text, isOpen }) => !isOpen && text.includes(WORDS.at(-1)!))) await sleep(200);
  }
  await inParallel(THREADS, 40, ask);
  const before = bot.cpuMs();
  const { length } = await inParallel(THREADS, 60, ask);
  const cpuMs = (bot.cpuMs() - before) / length;
  await bot.stop();
  await Promise.all([chat.close(), model.close()]);
  return { 'CPU ms a reply': cpuMs };
}

export default (({ rounds }) =>
  medianOf(rounds, async () => ({
    Slack: await measure(await startSlack()),
    Teams: await measure(await startTeams()),
    Discord: await measure(await startDiscord()),
  }))) satisfies Suite;
