import { expect, it } from 'vitest';
import { startAnthropic } from '../stand-ins/anthropic.ts';
import { startVoiceServer } from '../stand-ins/discord/voice.ts';
import { BOT, IDS } from '../stand-ins/discord/world.ts';
import { startDiscord } from '../stand-ins/discord.ts';
import { startElevenLabs } from '../stand-ins/speech/elevenlabs.ts';
import { isLoud, piecesOf, SPEECH, secondsOf } from '../stand-ins/speech/sound.ts';
import { agentFiles, closing, environmentFor, scratchFolder } from '../support/crewcall.ts';
import { runCli, spawnServer } from '../support/process.ts';
import { GORDON, strictly } from './support.ts';

/** npm installs the library on Node 22 and later only. */
const hasLibrary = await import('@discordjs/voice' as string).then(Boolean, () => false);
const LOUD_PIECES = piecesOf(SPEECH).filter(isLoud).length;

it.runIf(hasLibrary)('hears and speaks through @discordjs/voice, and leaves when it is moved', async () => {
  const chat = await strictly(startDiscord());
  const elevenLabs = await strictly(startElevenLabs());
  const voice = await closing(startVoiceServer(chat, scratchFolder()));
  const model = await closing(startAnthropic(() => ({ text: 'On Friday.' })));
  const env = environmentFor({ platforms: [chat], model, env: { ...elevenLabs.env, ...voice.env } });
  await runCli(['apply', scratchFolder(agentFiles([GORDON]))], { env });
  await chat.attach((await spawnServer(env)).url);
  const written = () => chat.inChannel('voice').map(({ text }) => text);
  const timesPlayed = () => voice.played.filter(isLoud).length / LOUD_PIECES;

  chat.world.voiceStates.set(IDS.Ada, IDS.voice);
  await chat.command('/crew voice join');
  await expect.poll(timesPlayed).toBeGreaterThan(0.8);
  expect(voice.channel).toBe(IDS.voice);

  elevenLabs.words = ['Ask Gordon, when is the concrete due?'];
  await voice.speak('Other bot', SPEECH);
  await voice.speak('Bob', SPEECH);
  await expect.poll(timesPlayed).toBeGreaterThan(1.8);
  expect(elevenLabs.heard.reduce((sum, { seconds }) => sum + seconds, 0)).toBeLessThan(secondsOf(SPEECH) * 1.1);
  expect(written()).toContainEqual(expect.stringContaining('On Friday.'));

  voice.move(BOT.id, IDS.general);
  await expect.poll(() => voice.channel).toBeNull();
  await expect.poll(() => written().at(-1)).toContain('no longer listening');
});
