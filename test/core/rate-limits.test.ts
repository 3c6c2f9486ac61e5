import { expect, it } from 'vitest';
import { startSlack } from '../stand-ins/slack.ts';
import { answerTo, expectOneOutcome, mixedScript, requestFor } from '../support/mixed-work.ts';
import { calls, gate, startScene, textOf } from '../support/scene.ts';

const env = { CREWCALL_MAX_REQUESTS_PER_MINUTE: '1000' };

it('answers 100 requests at once within Slack’s rate tiers', async () => {
  const { chat, settled } = await startScene(startSlack({ rateTiers: true, timeScale: 30 }), mixedScript, { env });
  const threads = await Promise.all(Array.from({ length: 100 }, (_, index) => chat.say(requestFor(index))));
  const unanswered = () => threads.filter((thread, index) => !textOf(thread).includes(answerTo(index))).length;
  await expect.poll(unanswered, { timeout: 90_000 }).toBe(0);
  await settled(100);
  for (const [index, thread] of threads.entries()) expectOneOutcome(thread, index, 'slack');
}, 120_000);

it('keeps the time on a progress message moving through a long step', async () => {
  const never = gate();
  const { chat } = await startScene('slack', () => never.opened.then(() => ({})), { timings: { clockUpdateMs: 100 } });
  const thread = await chat.command('/estimate slowly');
  await expect.poll(() => textOf(thread)).toMatch(/\b([2-9]|\d\d) s · /);
});

it('posts a result while progress edits are still held by their own limit', async () => {
  const limited = gate();
  let isLimited = false;
  const { chat, crewcall } = await startScene(
    startSlack({ rateTiers: true }),
    async ({ step }) => {
      if (isLimited) return limited.opened.then(() => ({ text: 'The result.' }));
      return calls('update_plan', { tasks: [{ title: `Step ${step}`, status: 'in_progress' }] }, { firstTokenMs: 10 });
    },
    { env: { CREWCALL_MAX_STEPS: '5000' }, timings: { progressUpdateMs: 0 } },
  );
  const thread = await chat.command('/estimate a busy job');
  await expect.poll(() => crewcall.logged.some(({ msg }) => msg === 'A send failed')).toBe(true);
  isLimited = true;
  limited.open();
  // The edit limit lasts a minute, far longer than this waits.
  await expect.poll(() => textOf(thread)).toMatch(/Working.*The result\./s);
});
