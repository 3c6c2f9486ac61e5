import { describe, expect, it } from 'vitest';
import { approvals } from '../../src/store/schema/approvals.ts';
import { inbox, offers, sessions } from '../../src/store/schema/inbox.ts';
import { askingIn, call, obliging } from '../knowledge/support.ts';
import { tablesHolding } from '../operations/support.ts';
import { calls, gate, inSteps, PLATFORMS, RHONDA, startScene, textOf } from '../support/scene.ts';

const attached = (name: string) => [{ name: `${name}.txt`, bytes: Buffer.from(`All about the ${name}`) }];

async function start(platform, script = obliging, options = {}) {
  const scene = await startScene(platform, script, options);
  const { store } = scene.crewcall.core;
  const holding = (text: string) => tablesHolding(store, text);
  const isGone = (text: string) => expect.poll(() => holding(text)).toEqual([]);
  return { ...scene, store, holding, isGone, ask: askingIn(scene) };
}

describe.each(PLATFORMS)('withdrawn words on %s', (platform) => {
  it('a request that is deleted or edited after its answer is in no table, status or later turn', async () => {
    const { ask, crew, store, holding, isGone } = await start(platform);
    const { thread, run } = await ask('my wombat has gout');
    const second = await ask(call('memory', { forget: 'the heron' }), { in: thread });
    await ask('and a newt', { from: 'Bob', in: thread });
    await store.write((tx) => tx.update(sessions).set({ summary: { text: 'A wombat has gout.', through: 1 } }));
    expect(await holding('wombat')).toEqual(['sessions', 'runs', 'transcript']);
    expect(await holding('heron')).toContain('run_events');

    await thread.edit('@rhonda my pet has gout');
    await isGone('wombat');
    // As after a week.
    await store.write((tx) => tx.delete(inbox));
    await second.thread.delete();
    await isGone('heron');

    expect((await crew(`status ${run.id}`, 'Ada')).text).toContain('my pet has gout');
    expect((await crew(`status ${second.run.id}`, 'Ada')).text).toContain('This message was deleted');
    const { sent } = await ask('what was said?', { from: 'Bob', in: thread });
    expect(sent).toMatch(/my pet has gout.*This message was deleted.*and a newt/);
    expect(sent).not.toMatch(/wombat|heron/);
  });

  it('a file goes with its message, or when it is edited out, however old it is', async () => {
    const { ask, store, holding, isGone } = await start(platform);
    for (const withdraw of [(sent) => sent.delete(), (sent) => sent.edit('@rhonda see this')]) {
      const { thread } = await ask('see this', { in: 'direct', files: attached('wombat') });
      const where = { in: platform === 'slack' ? thread : 'direct' } as const;
      expect(await holding('All about the wombat')).toContain('blob_chunks');
      await store.write((tx) => tx.delete(inbox));
      await withdraw(thread);
      await isGone('wombat');
      expect((await ask('what files are there?', where)).sent).not.toContain('wombat');
    }
  });

  it('a request whose deletion came first does not run', async () => {
    const { chat, ask, model, holding } = await start(platform);
    const late = await chat.say('@rhonda order a wombat', { isLate: true });
    await late.delete();
    await late.redeliver();
    await ask('hello there, what is new?');
    expect(model.requests).toHaveLength(1);
    expect(await holding('wombat')).toEqual([]);
  });

  it('an edit that only adds keeps the transcript, and talk is not stored when it is edited', async () => {
    const { chat, ask, holding } = await start(platform);
    const { thread } = await ask('my heron');
    const talk = await chat.say('a wombat', { from: 'Bob' });
    await talk.edit('a wombat, I think');
    await thread.edit('@rhonda my heron and my newt');
    await expect.poll(() => holding('newt')).toEqual(['runs']);
    expect(await holding('heron')).toContain('transcript');
    expect(await holding('wombat')).toEqual([]);
  });

  it('steering that a run has read goes once the run has ended, and its other steering stays', async () => {
    const question = calls('ask_user', { question: 'Which one?' });
    const { chat, settled, holding, isGone } = await start(platform, inSteps(question, question, { text: 'Done.' }));
    const thread = await chat.say('#Procurer order a pet');
    await settled(1);
    const answer = await chat.say('a wombat', { in: thread });
    await expect.poll(() => holding('wombat')).toContain('transcript');
    await settled(1);
    await answer.delete();
    await expect.poll(() => holding('wombat')).toEqual(['transcript']);
    await chat.say('a heron', { in: thread });
    await expect.poll(() => textOf(thread)).toContain('Done.');
    await isGone('wombat');
    expect(await holding('heron')).toEqual(['run_events']);
  });

  it('what an approval showed of a call goes with the request', async () => {
    const { ask, store, holding, isGone } = await start(platform);
    const { thread, run } = await ask('remind me of the vet');
    const call = { agentName: 'Rhonda', toolName: 'schedule', input: {}, preview: 'Mondays: weigh the wombat' };
    const row = { ...call, id: 'a', workspaceId: 'default', rootId: run.id, state: 'denied', expiresAt: 0 } as const;
    await store.write((tx) => tx.insert(approvals).values(row));
    expect(await holding('wombat')).toEqual(['approvals']);
    await thread.delete();
    await isGone('wombat');
  });

  it('an offer follows its message', async () => {
    const agents = [{ ...RHONDA, mode: 'orchestration' }];
    const { chat, store, holding, isGone } = await start(platform, obliging, { agents });
    const sent = await chat.say('@rhonda order a wombat');
    await expect.poll(() => holding('wombat')).toEqual(['offers']);
    await sent.edit('@rhonda order a heron');
    await isGone('wombat');
    await expect.poll(() => holding('heron')).toEqual(['offers']);
    await sent.delete();
    await expect.poll(() => store.db.select().from(offers)).toEqual([]);
  });

  it('a reply that is taken back leaves none of its words', async () => {
    const hold = { after: 1, until: gate().opened };
    const script = inSteps(calls('calculate', { expression: '1+1' }, { text: 'A wombat?' }), {
      text: ['So', 'on'],
      hold,
    });
    const { chat, isGone } = await start(platform, script);
    const sent = await chat.say('@rhonda weigh my wombat');
    await expect.poll(() => textOf(sent)).toContain('So');
    await sent.delete();
    await isGone('wombat');
  });
});

// Teams does not let a bot read a thread.
it.each(['slack', 'discord'])(
  "on %s, a colleague's talk and file go from the runs that read them",
  async (platform) => {
    const { chat, ask, holding, isGone } = await start(platform);
    const { thread, run: first } = await ask('what do we have?');
    const shared = await chat.say('my wombat', { from: 'Bob', in: thread, files: attached('wombat') });
    const said = await chat.say('my heron', { from: 'Bob', in: thread });
    // Escaped, so that the request itself does not hold the word.
    const read = call('read_file', { name: 'wombat.txt' }).replace('w', '\\u0077');
    expect((await ask(read, { in: thread })).result).toContain('All about the wombat');
    await shared.delete();
    await isGone('wombat');
    await ask('and now?', { in: thread });
    expect(await holding('heron')).toEqual(['transcript']);
    await said.edit('my newt');
    await isGone('heron');
    const { sent } = await ask('and now?', { in: thread });
    expect(sent).toContain('my newt');
    expect(sent).not.toMatch(/wombat|heron/);
    expect(await holding(first.id)).toContain('transcript');
  },
);

it('a Discord reply loses the quote and the file of a message that is deleted', async () => {
  const { chat, ask, holding, isGone } = await start('discord');
  const quoted: any = await chat.say('my wombat', { from: 'Bob', files: attached('wombat') });
  const referenced_message = (chat as any).world.messages.get(quoted.id);
  await ask('what is this?', { fields: { type: 19, referenced_message } } as any);
  expect(await holding('wombat')).toEqual(expect.arrayContaining(['runs', 'files', 'blob_chunks']));
  await quoted.delete();
  await isGone('wombat');
});

it('an answer that is deleted in Slack is not given to the next turn', async () => {
  const { chat, ask, isGone } = await start('slack', () => ({ text: 'A wombat.' }));
  const { thread, run } = await ask('what is it?');
  const previous_message = { thread_ts: run.message.id };
  const deleted = { channel: chat.ids.general, deleted_ts: thread.messages()[0].id, previous_message };
  await (chat as any).sendEvent({ type: 'message', subtype: 'message_deleted', ...deleted });
  await isGone('wombat');
  expect((await ask('what was it?', { in: thread })).sent).not.toContain('wombat');
});
