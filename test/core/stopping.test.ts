import { sql } from 'drizzle-orm';
import { expect, it } from 'vitest';
import { startSlack } from '../stand-ins/slack.ts';
import { gate, RHONDA, startScene, textOf } from '../support/scene.ts';

it('posts no result for a run that is cancelled between its last step and its end', async () => {
  const stack = { database: 'sqlite', queue: 'embedded' } as const;
  // An answer that has a schema is stored before it is checked, which leaves room for the cancel.
  const agents = [{ ...RHONDA, output: { type: 'object' } }];
  const { chat, crewcall, settled } = await startScene('slack', () => ({ text: '{"wood":"oak"}' }), { stack, agents });
  const cancelAsItSettles = `create trigger late after update on ledger
    begin update runs set cancel = 'cancel', wakes = wakes + 1; end`;
  await crewcall.core.store.write((tx) => tx.execute(sql.raw(cancelAsItSettles)));
  const thread = await chat.say('#Procurer a gate');
  expect(await settled(1)).toMatchObject([{ status: 'cancelled', result: null }]);
  expect(textOf(thread)).not.toContain('oak');
});

it('stops at once although an earlier message of the thread is held up, and stops nothing later', async () => {
  const [answer, notice] = [gate(), gate()];
  const { chat, model, crewcall, settled } = await startScene(startSlack(), () => ({
    text: 'Yes.',
    hold: { after: 0, until: answer.opened },
  }));
  const thread = await chat.say('#Procurer a gate');
  await expect.poll(() => model.requests.length).toBe(1);
  chat.intercept = (method) => (method === 'chat.postEphemeral' ? notice.opened : undefined);
  await chat.say('@agents', { in: thread });
  await chat.say('@stop', { in: thread });
  await chat.say('@rhonda is it oak', { in: thread });
  await expect.poll(async () => (await crewcall.runs()).map(({ status }) => status)).toEqual(['cancelled']);
  notice.open();
  answer.open();
  expect(await settled(2)).toMatchObject([{ status: 'cancelled' }, { status: 'completed' }]);
});
