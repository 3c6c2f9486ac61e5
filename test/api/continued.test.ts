import { expect, it } from 'vitest';
import { startApi } from './support.ts';

it('tells an admin who sees only its outline that a run was continued', async () => {
  const { member, admin } = await startApi();
  const { body: run } = await member.post('/api/runs', { request: '/estimate', budgetUsd: 0.001, waitSeconds: 30 });
  const outline = async () => (await admin.get(`/api/runs/${run.id}`)).body;
  const activity = async () => (await admin.post('/api/operations/activity')).text;
  expect(await outline()).toMatchObject({ status: 'failed', view: null, isContinued: false });
  expect(await activity()).toContain('had a run end as failed');

  await member.post(`/api/runs/${run.id}/continue`);
  expect(await outline()).toMatchObject({ view: null, isContinued: true });
  const { body: listed } = await member.post('/api/operations/runs');
  expect(JSON.stringify(listed)).toContain('"isContinued":true');
  expect(await activity()).toMatch(new RegExp(`had a run continued past its limit[^"]*${run.id}`));
});
