import { describe, expect, it } from 'vitest';
import { startAnthropic } from '../stand-ins/anthropic.ts';
import { agentFiles, closing, environmentFor, scratchFolder } from '../support/crewcall.ts';
import { expectOneOutcome, mixedScript, requestFor } from '../support/mixed-work.ts';
import { runCli, spawnServer } from '../support/process.ts';
import { gate, PLATFORMS, RHONDA, STAND_INS, textOf } from '../support/scene.ts';

async function startProcess(platform: (typeof PLATFORMS)[number], script) {
  const chat = await closing<any>(STAND_INS[platform]());
  const model = await closing(startAnthropic(script));
  const env = environmentFor({ platforms: [chat], model });
  expect(await runCli(['apply', scratchFolder(agentFiles([RHONDA]))], { env })).toMatchObject({ code: 0 });
  async function start() {
    const server = await spawnServer(env);
    await chat.attach(server.url);
    return server;
  }
  return { chat, model, start };
}

describe.each(PLATFORMS)('a real process on %s', (platform) => {
  it('answers every accepted request once after kill -9', async () => {
    const hold = { after: 2, until: gate().opened };
    const { chat, model, start } = await startProcess(platform, async (asked) => {
      const reply = await mixedScript(asked);
      return Array.isArray(reply.text) ? { ...reply, hold } : reply;
    });
    const server = await start();
    const threads = [];
    for (let index = 0; index < 4; index++) threads.push(await chat.say(requestFor(index)));
    await expect.poll(() => [model.requests.length, textOf(threads[0]).includes('BEGIN')]).toEqual([12, true]);
    // These are killed a moment after they were acknowledged.
    for (let index = 4; index < 8; index++) threads.push(await chat.say(requestFor(index)));
    await server.kill('SIGKILL');

    model.script = mixedScript;
    await start();
    const check = () => threads.forEach((thread, index) => expectOneOutcome(thread, index, platform));
    await expect.poll(check, { timeout: 50_000 }).toBeUndefined();
    const repeated = model.requests.slice(12).filter(({ text }) => /job[0-3]\b/.test(text));
    expect(repeated).toHaveLength(4);
    expect([...chat.violations, ...model.violations]).toEqual([]);
  }, 120_000);
});

it('finishes a chat turn before it exits on SIGTERM, and leaves a run for the next process', async () => {
  const signalled = gate();
  const { chat, model, start } = await startProcess('slack', (asked) =>
    signalled.opened.then(() => mixedScript(asked)),
  );
  const server = await start();
  const [turn, run] = [await chat.say(requestFor(0)), await chat.say(requestFor(2))];
  await expect.poll(() => model.requests.length).toBe(2);
  const exited = server.kill('SIGTERM');
  await expect
    .poll(() =>
      fetch(`${server.url}/healthz`).then(
        () => 'open',
        () => 'closed',
      ),
    )
    .toBe('closed');
  signalled.open();
  expect(await exited).toMatchObject({ code: 0 });
  expectOneOutcome(turn, 0, 'slack');

  await start();
  await expect.poll(() => expectOneOutcome(run, 2, 'slack')).toBeUndefined();
  expect(textOf(run)).not.toContain('unconfirmed');
  expect(model.requests).toHaveLength(4);
}, 120_000);
