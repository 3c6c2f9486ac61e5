import { describe, expect, test } from 'vitest';
import { sessions } from '../../src/store/schema/inbox.ts';
import { BOT, BOT_ROLE, IDS, STAFF_ROLE } from '../stand-ins/discord/world.ts';
import { type DiscordOptions, startDiscord } from '../stand-ins/discord.ts';
import type { Script } from '../support/model-script.ts';
import { gate, startScene, textOf, textsOf } from '../support/scene.ts';

const WEBHOOK_POST = 'POST /webhooks/:id/:any';
const scene = (script?: Script, options?: DiscordOptions) => startScene(startDiscord(options), script);
const encode = (text: string) => new TextEncoder().encode(text);

describe('who is answered', () => {
  test("another bot's reply starts nothing, and the same reply from a person goes on", async () => {
    const { chat, settled } = await scene();
    const thread = await chat.say('@rhonda price 3 gates');
    await settled(1);
    const fields = { type: 19, mentions: [BOT] };
    await chat.say('Is that final', { from: 'Other bot', in: thread, fields });
    await chat.say('Is that final', { in: thread, fields });
    const runs = await settled(2);
    expect(runs.map(({ personName }) => personName)).toEqual(['Ada', 'Ada']);
    expect(thread.messages()).toMatchObject([{ signedBy: 'Rhonda Procurement' }, { signedBy: 'Rhonda Procurement' }]);
  });

  test("the bot's own role calls it; a role that it merely holds does not, nor does everyone", async () => {
    const { chat, model, crewcall, settled } = await scene();
    await chat.say(`<@&${STAFF_ROLE}> who has the keys`);
    await chat.say('@everyone who has the keys');
    const thread = await chat.say(`<@&${BOT_ROLE}> price 3 gates for <@${IDS.Bob}>`);
    await settled(1);
    expect(textsOf(thread)).toEqual(['Certainly.']);
    expect(model.requests[0].last).toMatch(/\nprice 3 gates for @Bob$/);
    expect(await crewcall.core.store.db.select().from(sessions)).toMatchObject([{ title: 'price 3 gates for @Bob' }]);
  });

  test('a server that is not linked costs no call and no run', async () => {
    const { chat, settled } = await scene();
    await chat.say('@rhonda price 3 gates', { in: 'unlinked', mention: true });
    await chat.say('@rhonda price 4 gates');
    expect(await settled(1)).toMatchObject([{ message: { text: '@rhonda price 4 gates' } }]);
    expect(chat.calls.filter(({ path }) => path.includes(IDS.unlinked))).toEqual([]);
  });

  test("a channel's rule holds in its threads, and a refused command is told so in place", async () => {
    const { chat, crew, settled, privateText } = await scene();
    const thread = await chat.say('lunch?');
    await crew('channel off');
    await chat.say('@rhonda price 3 gates', { in: thread, from: 'Bob' });
    await chat.command('/estimate 5 beams');
    await expect
      .poll(() => [privateText('Bob'), privateText('Ada')])
      .toEqual([expect.stringContaining('channel'), expect.stringContaining('channel')]);
    await settled(0);
    expect(chat.world.ephemerals.has(chat.privately('Ada')[0].id)).toBe(true);
  });

  test("a voice channel's chat, which has no threads, is answered in place", async () => {
    const { chat, settled } = await scene();
    const room = await chat.command('/estimate 5 beams', { in: 'voice' });
    await settled(1);
    expect(textsOf(room)).toContain('Certainly.');
  });

  test('where there are no threads, deleting a request still takes back its run', async () => {
    const { opened: until } = gate();
    const { chat, model, settled } = await scene(() => ({ text: 'Oak.', hold: { after: 0, until } }));
    const request = await chat.say('#Procurer 5 beams', { in: 'voice' });
    await expect.poll(() => model.requests.length).toBe(1);
    await request.delete();
    expect(await settled(1)).toMatchObject([{ status: 'cancelled' }]);
    expect(chat.inChannel('voice')).toEqual([]);
  });
});

describe('long and risky answers', () => {
  test('a long code block is split with its fences balanced', async () => {
    const lines = [`${'a'.repeat(1993)}`, ...Array.from({ length: 100 }, (_, n) => `line ${n} ${'b'.repeat(21)}`)];
    const { chat, settled } = await scene(() => ({ text: `\`\`\`\n${lines.join('\n')}\n\`\`\`` }));
    const thread = await chat.say('@rhonda show the file');
    await settled(1);
    for (const part of textsOf(thread)) expect(part).toMatch(/^```\n[^`]+\n```$/);
    expect(textOf(thread).replace(/[`\n]/g, '')).toBe(lines.join(''));
  });

  test.each([1894, 1999])('an emoji after %i letters stays whole', async (letters) => {
    const text = `${'a'.repeat(letters)}😀`;
    const { chat, settled } = await scene(() => ({ text }));
    const thread = await chat.say('@rhonda go on');
    await settled(1);
    expect(textsOf(thread).join('')).toBe(text);
  });

  test('an overflow that meets a rate limit waits, and each part appears once', async () => {
    const deltas = Array.from({ length: 45 }, (_, n) => `${String(n).padStart(99, 'x')} `);
    const { chat, settled } = await scene(() => ({ text: deltas, deltaMs: 30 }));
    chat.retryAfterSeconds = 2;
    chat.fault = ({ route }) =>
      route === WEBHOOK_POST && chat.callsTo(route).length === 2 ? 'rate_limited' : undefined;
    const thread = await chat.say('@rhonda tell me everything');
    await settled(1);
    expect(thread.messages()).toHaveLength(3);
    expect(textsOf(thread).join(' ')).toBe(deltas.join('').trim());
    const [, refused, retried] = chat.callsTo(WEBHOOK_POST);
    expect(retried.at - refused.at).toBeGreaterThanOrEqual(2000);
    const edits = chat.callsTo('PATCH /webhooks/:id/:any/messages/:id').map(({ path, body }) => path + body.content);
    expect(new Set(edits).size).toBe(edits.length);
  });

  test('nobody is pinged by a send or by an edit', async () => {
    const held = gate();
    const text = ['The notice was addressed to @everyone', ` and <@&${STAFF_ROLE}>`];
    const { chat, settled } = await scene(() => ({ text, hold: { after: 1, until: held.opened } }));
    const thread = await chat.say('@rhonda who was it for');
    await expect.poll(() => textsOf(thread)).toEqual([text[0]]);
    held.open();
    await settled(1);
    expect(textsOf(thread)).toEqual([text.join('')]);
    const sends = chat.calls.filter(({ body }) => body?.content?.includes('@everyone'));
    expect(sends.map(({ body }) => body.allowed_mentions)).toEqual([{ parse: [] }, { parse: [] }]);
  });

  test.each(['general', 'direct'] as const)('a send whose answer is lost is not repeated, in %s', async (where) => {
    const { chat, settled } = await scene();
    let sends = 0;
    chat.fault = () => (++sends === 1 ? 'lost' : undefined);
    const thread = await chat.say('@rhonda price 3 gates', { in: where });
    await settled(1);
    expect(thread.messages()).toMatchObject([{ text: 'Certainly.', signedBy: 'Rhonda Procurement' }]);
  });
});

describe('files', () => {
  test('a forward reaches the model with its text and its file, labelled', async () => {
    const { chat, model, settled } = await scene();
    const attachments = [chat.world.addFile({ name: 'quote-88.txt', bytes: encode('Gates: 300') })];
    const message = { content: 'Quote 88 attached', attachments, embeds: [], mentions: [] };
    await chat.say('', { in: 'direct', fields: { message_reference: { type: 1 }, message_snapshots: [{ message }] } });
    await settled(1);
    expect(model.requests[0].text).toMatch(/Forwarded message.*Quote 88 attached/);
    expect(model.requests[0].text).toContain('quote-88.txt');
  });

  test('the type that Discord declares for a file is not passed on', async () => {
    const { chat, settled } = await scene();
    const picture = Object.assign(chat.world.addFile({ name: 'photo.webp', bytes: encode('\x89PNG') }), {
      content_type: 'image/webp',
    });
    const notes = chat.world.addFile({ name: 'Image_1.md', bytes: encode('# Notes') });
    await chat.say('@rhonda look', { fields: { attachments: [picture, notes] } });
    const [{ message }] = await settled(1);
    expect(message.files).toEqual([
      { name: 'photo.webp', size: 5, source: expect.any(String) },
      { name: 'Image_1.md', size: 7, source: expect.any(String) },
    ]);
  });
});

describe('breaks', () => {
  test('a command whose interaction is lost still runs once, in its thread', async () => {
    const { chat, settled } = await scene(undefined, { deadlineMs: 0 });
    const thread = await chat.command('/estimate 5 beams');
    await settled(1);
    expect(chat.callsTo('POST /interactions/:id/:any/callback')).toMatchObject([{ status: 404 }]);
    expect(textsOf(thread).filter((text) => text === 'Certainly.')).toHaveLength(1);
    expect(chat.inChannel()).toMatchObject([{ text: '**Ada:** /estimate 5 beams' }]);
  });

  test("a run outlives its interaction's token", async () => {
    const held = gate();
    const { chat, settled } = await scene(() => ({ text: 'Done.', hold: { after: 0, until: held.opened } }));
    const thread = await chat.command('/estimate 5 beams');
    chat.settings.tokenMs = 0;
    held.open();
    await settled(1);
    expect(textsOf(thread).at(-1)).toBe('Done.');
    expect(chat.calls.filter(({ status }) => status === 401)).toEqual([]);
  });

  test.each(['a gateway gap', 'a restart'])('requests missed in %s are answered once', async (gap) => {
    const { chat, crewcall, settled } = await scene();
    const earlier = await chat.say('@rhonda price 3 gates');
    const direct = await chat.say('price 4 gates', { in: 'direct' });
    await settled(2);
    await chat.gateway.flush();
    if (gap === 'a restart') await crewcall.stop();
    else chat.gateway.drop();
    const missed = await chat.say('@rhonda price 5 gates');
    await chat.say('and the hinges', { in: earlier });
    await chat.say('and the posts', { in: direct });
    await chat.say('just talk');
    if (gap === 'a restart') await crewcall.start();
    await settled(5);
    expect([missed, earlier, direct].map((thread) => thread.messages().length)).toEqual([1, 2, 2]);
    expect(chat.gateway.logins).toBe(2);
  });
});

test('a new trigger becomes a command, and /crew completes its lines', async () => {
  const { chat, crew } = await scene();
  await crew('trigger add rhonda /Order');
  await expect.poll(() => chat.world.commands.map(({ name }) => name)).toContain('order');
  expect((await chat.suggestions('agen')).map((line) => line.trim())).toContain('agents');
});
