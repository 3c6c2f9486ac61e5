import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { startAnthropic } from '../stand-ins/anthropic.ts';
import { closing, scratchFolder } from '../support/crewcall.ts';
import type { Script } from '../support/model-script.ts';
import { type CliOptions, runCli, spawnCli } from '../support/process.ts';

/** One home and one working folder for several commands, with Claude's stand-in. */
export async function startShell(script: Script = () => ({ text: 'Certainly.' }), files = {}) {
  const model = await closing(startAnthropic(script));
  onTestFinished(() => expect(model.violations).toEqual([]));
  const place = {
    env: { CREWCALL_HOME: scratchFolder(), ...model.env } as Record<string, string>,
    cwd: scratchFolder(files),
  };
  const cli = (args: string[], input?: string) => runCli(args, { ...place, input });
  const json = async (...args: string[]) => JSON.parse((await cli([...args, '--json'])).stdout);
  return { model, place, cli, json };
}

/** A person at a terminal. `after` waits for text that is new since the last keys, then types. */
export async function sitAt(args: string[], options: CliOptions) {
  const process = await spawnCli(args, { ...options, inTerminal: true });
  let seen = 0;
  async function after(text: string, keys = '') {
    await expect.poll(() => stripVTControlCharacters(process.output().slice(seen))).toContain(text);
    if (keys) seen = process.output().length;
    process.child.stdin.write(keys);
  }
  return { ...process, after };
}

export const KEYS = { enter: '\r', down: '\x1b[B', ctrlC: '\x03', ctrlD: '\x04' };
