import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Installs the bots to compare with, outside the project, and returns the arguments that start each. */
export function installPeers(): Record<string, string[]> {
  const folder = join(tmpdir(), 'crewcall-bench-peers');
  cpSync(new URL('../peers', import.meta.url), folder, { recursive: true });
  execFileSync('npm', ['install', '--ignore-scripts', '--loglevel=error'], {
    cwd: folder,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  return { 'bare Bolt': [join(folder, 'bolt.js')], 'Chat SDK': [join(folder, 'chat-sdk.js')] };
}
