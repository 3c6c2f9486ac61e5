/** Sound for tests: real speech, and just enough of an ear to tell the recordings apart. */
import { readFileSync } from 'node:fs';

export const RATE = 24_000;
const WAV_HEADER_BYTES = 44;

export const fixturePath = (name: string) => new URL(`../../voice/fixtures/${name}`, import.meta.url).pathname;
export const fixture = (name: string) => readFileSync(fixturePath(name));

/** Made with espeak-ng: "Ask Gordon, when is the concrete due?" */
export const SPEECH = fixture('question.wav').subarray(WAV_HEADER_BYTES);

export const silence = (seconds: number) => Buffer.alloc(Math.round(seconds * RATE) * 2);
export const secondsOf = (pcm: Buffer) => pcm.length / 2 / RATE;

export function loudnessOf(pcm: Buffer) {
  let total = 0;
  for (let offset = 0; offset + 1 < pcm.length; offset += 2) total += Math.abs(pcm.readInt16LE(offset));
  return total / Math.max(1, pcm.length / 2);
}

export const isLoud = (pcm: Buffer) => loudnessOf(pcm) > 200;

export function piecesOf(pcm: Buffer, seconds = 0.02) {
  const bytes = seconds * RATE * 2;
  return Array.from({ length: Math.ceil(pcm.length / bytes) }, (_, at) => pcm.subarray(at * bytes, (at + 1) * bytes));
}
