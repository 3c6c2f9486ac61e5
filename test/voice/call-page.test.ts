import { expect, it } from 'vitest';
import { barriersOn, consoleEnv, field, openAs, press, see, useBrowser } from '../console/browser.ts';
import { CAPTION } from '../stand-ins/speech/live.ts';
import { fixturePath } from '../stand-ins/speech/sound.ts';
import { spendOf, startCalls } from './support.ts';

useBrowser(['--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${fixturePath('question.wav')}`]);

it('carries a spoken question from the microphone, and plays the answer', async () => {
  const { member, live, crewcall } = await startCalls(consoleEnv);
  const page = await openAs(member, { permissions: ['microphone'] });
  await page.goto((await member.post('/api/operations/call', { agent: '@gordon' })).body.url);
  await see(page, 'Ready when you are');
  // A status may pass between two looks.
  await page.evaluate(`window.statuses = [];
    new MutationObserver(() => statuses.push(document.body.textContent.match(/is speaking/)?.[0]))
      .observe(document.body, { subtree: true, childList: true, characterData: true })`);
  await press(page, 'Start the call');
  await see(page, 'Gordon Site is');
  await expect.poll(() => live.sessions[0].heardSeconds).toBeGreaterThan(2);
  // The recording loops, so muting makes the pause that ends the question.
  await press(page, 'Mute');
  await see(page, CAPTION);
  await expect.poll(() => page.evaluate('statuses')).toContain('is speaking');
  expect(await barriersOn(page)).toEqual([]);
  await press(page, 'Hang up');
  await see(page, 'You hung up');
  await expect
    .poll(async () => new Set((await spendOf(crewcall)).map(([, state]) => state)))
    .toEqual(new Set(['settled']));
});

it('says when the microphone is not allowed', async () => {
  const { member } = await startCalls(consoleEnv);
  const page = await openAs(member, { permissions: [] });
  await page.goto('/call/@gina');
  await press(page, 'Start the call');
  await see(page, 'may not use your microphone');
});

it("plays a sample of the voice in an agent's editor", async () => {
  const { admin, elevenLabs } = await startCalls(consoleEnv);
  const page = await openAs(admin);
  await page.goto('/agents/@gordon');
  await field(page, 'ElevenLabs voice').click();
  await field(page, 'ElevenLabs voice').fill('Sar');
  await page.getByRole('option', { name: 'Sarah' }).click();
  await press(page, 'Play a sample');
  await expect.poll(() => elevenLabs.spoken).toMatchObject([{ voice: 'v_sarah' }]);
});
