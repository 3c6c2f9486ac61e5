/** What a 10-step run on a 20,000-token prompt pays for input, from a stand-in that caches only identical prefixes. */
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startAnthropic } from '../../test/stand-ins/anthropic.ts';
import { billedMicros } from '../../test/support/billing.ts';
import { CLI } from '../support/server-process.ts';
import type { Suite } from '../support/suite.ts';

export default (async () => {
  const model = await startAnthropic(({ step }) =>
    step < 9
      ? { text: 'Next item.', calls: [{ name: 'calculate', input: { expression: `${step} * 85.10` } }] }
      : { text: 'Done.' },
  );
  const home = mkdtempSync(join(tmpdir(), 'crewcall-bench-'));
  mkdirSync(join(home, 'agents'));
  writeFileSync(
    join(home, 'agents/long.md'),
    `---\nname: Long\ntriggers: [/long]\n---\n${'Price each item. '.repeat(4700)}`,
  );
  const crewcall = (...args: string[]) =>
    promisify(execFile)(process.execPath, [CLI, ...args], { cwd: home, env: { HOME: home, ...model.env } });
  await crewcall('apply', home);
  await crewcall('run', '/long a kitchen');
  await model.close();
  rmSync(home, { recursive: true });

  const billedWith = (change) =>
    billedMicros(model.requests.map((request) => ({ ...request, usage: { ...change(request.usage), output: 0 } })));
  const paid = billedWith((usage) => usage);
  const uncached = billedWith(({ input, cacheRead, cacheWrite }) => ({
    input: input + cacheRead + cacheWrite,
    cacheRead: 0,
    cacheWrite: 0,
  }));
  return {
    input: { steps: model.requests.length, 'paid $': paid / 1e6, 'uncached $': uncached / 1e6, share: paid / uncached },
  };
}) satisfies Suite;
