import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { clientOf } from '../api/support.ts';
import { startAnthropic } from '../stand-ins/anthropic.ts';
import { agentFiles, closing, scratchFolder } from '../support/crewcall.ts';
import type { Script } from '../support/model-script.ts';
import { runCli, spawnServer } from '../support/process.ts';
import { calls, inSteps } from '../support/scene.ts';

const nodeArgs = ['--max-old-space-size=160'];

const many = <Item>(count: number, itemAt: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => itemAt(index));

async function startCapped(script: Script = () => ({ text: 'Done.' })) {
  const model = await closing(startAnthropic(script));
  const env = { CREWCALL_HOME: scratchFolder(), ...model.env };
  const server = await spawnServer(env, { nodeArgs });
  const token = (await runCli(['token'], { env })).stdout.trim();
  return { model, api: clientOf(server, { authorization: `Bearer ${token}` }) };
}

function expectRefusal({ status, body }, expectedStatus: number, limit: RegExp) {
  expect(body.error.message).toMatch(limit);
  expect(status).toBe(expectedStatus);
}

describe('a server with default limits and a small heap', () => {
  it('refuses what is too large, names the limit, and takes a request at the limit', async () => {
    const { api, model } = await startCapped();
    expectRefusal(await api.post('/api/chat', { message: 'a'.repeat(100_001) }), 413, /limit.* 100,000/);
    expectRefusal(await api.post('/api/uploads?name=a.csv', Buffer.alloc(30_000_001)), 413, /30 MB/);
    const { body: file } = await api.post('/api/uploads?name=a.csv', Buffer.from('a\n1'));
    expectRefusal(await api.post('/api/chat', { message: 'Read', files: many(21, () => file) }), 413, /limit.* 20/);
    const wordy = await api.post('/api/agents', { name: 'Wordy', instructions: 'a'.repeat(200_001) });
    expect(wordy.body.error.message).toMatch(/limit is 200,000/);
    expect(model.requests).toEqual([]);

    const { body } = await api.post('/api/chat', { message: '@'.repeat(100_000), waitSeconds: 50 });
    expect(body.result).toBe('Done.');
  });

  it('refuses a small workbook that unpacks to over 200 MB', async () => {
    const { api, model } = await startCapped(inSteps(calls('read_file', { name: 'a.xlsx' }), { text: 'Done.' }));
    const zip = zipSync({ 'xl/worksheets/sheet1.xml': new Uint8Array(200_000_001) }, { level: 1 });
    const { body: file } = await api.post('/api/uploads?name=a.xlsx', zip);
    await api.post('/api/chat', { message: 'Read this.', files: [file], waitSeconds: 50 });
    expect(model.requests.at(-1)!.text).toContain('limit of 200 MB');
  });

  it("refuses a person's 31st request in a minute", async () => {
    const { api } = await startCapped();
    for (const message of many(30, String)) expect((await api.post('/api/chat', { message })).status).toBeLessThan(300);
    expectRefusal(await api.post('/api/chat', { message: 'One more' }), 429, /30/);
  });

  it('stops an agent after 200 steps', async () => {
    const { api, model } = await startCapped(({ step }) => calls('calculate', { expression: `${step} + 1` }));
    const { body } = await api.post('/api/runs', { request: '/estimate for ever', waitSeconds: 50 });
    expect(body.error.message).toContain('limit of 200 steps');
    expect(model.requests).toHaveLength(200);
  });
});

describe('apply with a small heap', () => {
  const skill = (index: number) => [`skills/s${index}/SKILL.md`, `---\nname: s${index}\ndescription: A.\n---\nB`];

  it.each([
    ['1,000 agents', () => agentFiles(many(1001, (index) => ({ name: `Agent ${index}` })))],
    ['5,000 skills', () => Object.fromEntries(many(5001, skill))],
  ])('refuses more than %s', async (limit, files) => {
    const { code, stderr } = await runCli(['apply', scratchFolder(files())], { nodeArgs });
    expect(stderr).toContain(`at most ${limit}`);
    expect(code).toBeGreaterThan(0);
  });
});
