import { expect, it } from 'vitest';
import { scratchFolder } from '../support/crewcall.ts';
import { runCli } from '../support/process.ts';
import { DAILY } from './support.ts';

it('lets the operator add a schedule and a webhook at the terminal', async () => {
  const env = { CREWCALL_HOME: scratchFolder() };
  const added = await runCli(['schedule', 'add', 'estimator', DAILY, '--channel', 'C024BE91L'], { env });
  expect(added).toMatchObject({ code: 0, stdout: expect.stringMatching(/Next: .*no admin on slack/s) });
  const webhook = await runCli(['events', 'add', 'order'], { env });
  expect(webhook.stdout + webhook.stderr).toContain('whsec_');
  const listed = await runCli(['automations', '--json'], { env });
  expect(JSON.parse(listed.stdout).items).toMatchObject([{ name: 'order' }, { name: 'estimator-1' }]);
}, 120_000);
