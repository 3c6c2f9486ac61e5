import { sql } from 'drizzle-orm';
import { expect, it } from 'vitest';
import { inbox } from '../../src/store/schema/inbox.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { gate, inSteps, startScene, textOf, textsOf } from '../support/scene.ts';

/** Has the database refuse a second row in a table, however often it is tried. */
const allowOneRow = ({ core }, table: string) =>
  core.store.write((tx) => tx.execute(sql.raw(`create unique index one_row on ${table} (workspace_id)`)));

it('fails a run whose step can never be saved, rather than try it for ever', async () => {
  const sum = { name: 'calculate', input: { expression: '1 + 1' } };
  const { chat, crewcall, settled } = await startScene('slack', inSteps({ calls: [sum, sum] }, { text: 'Two.' }));
  await allowOneRow(crewcall, 'tool_calls');
  const thread = await chat.say('@rhonda add these');
  expect(await settled(1)).toMatchObject([{ status: 'failed', error: { code: 'INTERNAL' } }]);
  expect(textsOf(thread)).toEqual([expect.stringContaining('Something went wrong')]);
});

it('tells the asker of a request whose run can never be stored', async () => {
  const { chat, crewcall, settled, privateText } = await startScene('slack');
  await allowOneRow(crewcall, 'runs');
  await chat.say('@rhonda one');
  await chat.say('@rhonda two');
  await settled(1);
  expect(privateText()).toContain('could not be started');
});

it('leaves nothing to hold up a thread when a message that was to be handled again is deleted', async () => {
  const stack = { database: 'sqlite', queue: 'embedded' } as const;
  const { chat, crewcall, settled } = await startScene('slack', undefined, { stack });
  const thread = await chat.say('@rhonda one');
  await settled(1);
  // As when a run hands a message back unread just after its deletion has taken its turn.
  const { store, processId } = crewcall.core;
  await store.write((tx) => tx.update(inbox).set({ owner: processId, receivedAt: Date.now() + 60_000 }));
  await thread.delete();
  await settled(1);
});

it('answers thanks in words where it may not react', async () => {
  const { chat, settled, privateText } = await startScene(startSlack());
  chat.intercept = (method) => (method === 'reactions.add' ? 'no_permission' : undefined);
  const thread = await chat.say('@rhonda thanks');
  await settled(1);
  expect(textOf(thread)).toBe("You're welcome!");
  expect(privateText()).not.toContain('could not post');
});

it('delivers a result although the platform refuses the progress message', async () => {
  const { chat, settled, privateText } = await startScene(startSlack(), () => ({ text: 'A gate of oak.' }));
  chat.intercept = (_method, args) => (JSON.stringify(args).includes('of $25') ? 'invalid_blocks' : undefined);
  const thread = await chat.say('#Procurer a gate');
  await settled(1);
  expect(textsOf(thread)).toEqual(['A gate of oak.']);
  expect(privateText()).not.toContain('could not post');
});

it('keeps the sign of work while a second turn waits behind the first', async () => {
  const answer = gate();
  const { chat, model, crewcall } = await startScene(startSlack(), () => answer.opened.then(() => ({ text: 'Yes.' })));
  const statuses: string[] = [];
  chat.intercept = (method, args) => {
    if (method.endsWith('setStatus')) statuses.push(args.status);
  };
  const thread = await chat.say('@rhonda one');
  await expect.poll(() => model.requests.length).toBe(1);
  await chat.say('two', { in: thread });
  await expect.poll(async () => (await crewcall.runs())[1]?.wakes).toBe(0);
  await chat.say('@agents', { in: thread });
  await expect.poll(() => chat.privately('Ada').at(-1)?.text).toContain('Agents you can call');
  expect(statuses).toEqual(['is working…']);
});
