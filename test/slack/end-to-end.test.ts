import { describe, expect, it } from 'vitest';
import { posts } from '../../src/store/schema/runs.ts';
import { type SlackOptions, startSlack } from '../stand-ins/slack.ts';
import type { Script } from '../support/model-script.ts';
import { gate, startScene, textsOf } from '../support/scene.ts';

const agents = [{ name: 'Rhonda', triggers: ['@rhonda', '#Procurer'], avatar: 'https://example.com/rhonda.png' }];

async function start(script: Script, options: SlackOptions = {}) {
  const { chat, ...scene } = await startScene(startSlack(options), script, { agents });
  const statuses = async (count: number) => (await scene.settled(count)).map((run) => run.status);
  return { slack: chat, statuses, ...scene };
}

const words = (count: number, word = 'word') => Array.from({ length: count }, (_, index) => `${word}${index} `);
const squeezed = (texts: string[]) => texts.join('').replace(/\s/g, '');
const shownIn = (thread) => squeezed(textsOf(thread));
const closed = (text: string) => ({ text, isOpen: false });

describe.each(['http', 'socket'] as const)('by %s', (transport) => {
  it('a mention that arrives three times gets one streamed answer', async () => {
    const { opened: until, open } = gate();
    const { slack, model, statuses } = await start(
      () => ({ text: ['Forty doors ', 'cost 4,000.'], hold: { after: 1, until } }),
      { transport },
    );
    const thread = await slack.say('@rhonda price 40 doors', { mention: true });
    await thread.redeliver();
    await expect.poll(() => thread.messages()).toMatchObject([{ signedBy: 'Rhonda', isOpen: true }]);
    open();
    await expect.poll(() => thread.messages()).toMatchObject([closed('Forty doors cost 4,000.')]);
    expect(await statuses(1)).toEqual(['completed']);
    await expect.poll(() => slack.workspace.statuses.size).toBe(0);
    expect([model.requests.length, slack.privately('Ada')]).toEqual([1, []]);
  });

  it('/estimate opens a thread, ticks off its plan and delivers its result there', async () => {
    const { opened: until, open } = gate();
    const plan = (status: string) => ({
      calls: [{ name: 'update_plan', input: { tasks: [{ title: 'Price doors', status }] } }],
    });
    const { slack } = await start(
      async ({ step }) => {
        if (step === 1) await until;
        return [plan('in_progress'), plan('done'), { text: 'Total: 300.' }][step];
      },
      { transport },
    );
    const thread = await slack.command('/estimate 3 doors');
    await expect
      .poll(() => thread.messages())
      .toMatchObject([{ text: expect.stringContaining('◐ Price doors'), buttons: ['Cancel'] }]);
    open();
    await expect
      .poll(() => thread.messages())
      .toMatchObject([{ text: expect.stringContaining('✓ Price doors'), buttons: [] }, { text: 'Total: 300.' }]);
    expect(slack.inChannel()).toMatchObject([{ text: 'Ada asked: /estimate 3 doors' }]);
  });
});

describe('who gets an answer', () => {
  it('someone who writes into a busy thread, once and in turn', async () => {
    const { opened: until, open } = gate();
    const { slack, statuses } = await start(({ last }) =>
      last.includes('hinges') ? { text: 'Second.' } : { text: ['First', '.'], hold: { after: 1, until } },
    );
    const thread = await slack.say('price doors', { mention: true });
    await expect.poll(() => thread.messages()).toHaveLength(1);
    await (await slack.say('include hinges', { mention: true, from: 'Bob', in: thread })).redeliver();
    open();
    await expect.poll(() => thread.messages()).toMatchObject([closed('First.'), closed('Second.')]);
    expect(await statuses(2)).toEqual(['completed', 'completed']);
  });

  it('not a bot, nor a trigger inside an address, a path, code, a quote or a real name', async () => {
    const { slack, settled } = await start(() => ({ text: 'Here.' }));
    const talk = [
      'write to sales@rhonda.example',
      'https://example.com/@rhonda/notes',
      '/estimate/q3.csv is missing',
      'type `@rhonda` to call her',
      'see ```@rhonda``` there',
      '> @rhonda said so',
      'upgrade <@UBOT>/widgets today',
      '<#COTHER|Procurer> <@UBOB|rhonda> <!subteam^S1|@rhonda>',
    ];
    for (const text of talk) await slack.say(text);
    await slack.say('Ticket 7 updated: ask @rhonda', { mention: true, fields: { bot_id: 'B2' } });
    const calls = [
      '(@rhonda), any news?',
      '`@rhonda` is the syntax, right @rhonda?',
      '> old news\n@rhonda still true?',
    ];
    for (const text of calls) {
      const thread = await slack.say(text);
      await expect.poll(() => thread.messages()).toMatchObject([{ ...closed('Here.'), signedBy: 'Rhonda' }]);
    }
    await settled(calls.length);
    expect([...slack.workspace.messages.values()].filter(({ bot_id }) => bot_id === 'BBOT')).toHaveLength(calls.length);
  });

  it('a command written after a mention in a thread, where plain @stop ends it', async () => {
    const { slack, crewcall, statuses } = await start(() => ({
      text: 'Never.',
      hold: { after: 0, until: gate().opened },
    }));
    const thread = await slack.say('We need new windows.');
    await slack.say('/estimate 12 windows', { mention: true, in: thread });
    await expect.poll(() => thread.messages()).toMatchObject([{ buttons: ['Cancel'] }]);
    expect(await crewcall.runs()).toMatchObject([{ kind: 'background' }]);
    await slack.say('@stop', { in: thread });
    expect(await statuses(1)).toEqual(['cancelled']);
    await slack.command('/crew help');
    expect(slack.privately('Ada').at(-1)?.text).toMatch(/thread/);
  });

  it('a command where the bot is not a member, with a request to invite it', async () => {
    const { slack, crewcall } = await start(() => ({ text: 'Never.' }));
    slack.workspace.addChannel('CBOARD', 'board', { is_private: true, members: ['UADA'] });
    await slack.command('/estimate doors', { in: 'CBOARD' });
    await expect.poll(() => slack.privately('Ada')).toMatchObject([{ text: expect.stringMatching(/invite/i) }]);
    expect(await crewcall.runs()).toEqual([]);
  });

  it("a permitted outsider in a shared channel, through the bot's own installation", async () => {
    const { opened: until, open } = gate();
    const { slack, crewcall } = await start(() => ({ text: ['Yes', '.'], hold: { after: 1, until } }));
    slack.workspace.addUser('UOUT', 'Olga', { team_id: 'TELSE' });
    slack.workspace.addChannel('CSHARED', 'shared', { is_ext_shared: true });
    const outsider = { from: 'UOUT', in: 'CSHARED', mention: true };
    await slack.say('may I ask', outsider);
    await expect.poll(() => slack.privately('UOUT')).toHaveLength(1);
    await slack.command('/crew role set <@UOUT> member', { from: 'Admin' });

    const threads = [
      await slack.say('is it ready', outsider),
      await slack.say('is it ready', { in: 'CSHARED', mention: true }),
    ];
    await expect
      .poll(() => new Set(slack.callsTo('chat.startStream').map(({ args }) => args.recipient_team_id)))
      .toEqual(new Set(['TACME', 'TELSE']));
    open();
    for (const thread of threads) await expect.poll(() => thread.messages()).toMatchObject([closed('Yes.')]);
    expect((await crewcall.runs()).map((run) => run.message.address.installation)).toEqual(['TACME', 'TACME']);
  });
});

describe('an answer appears whole and once', () => {
  it.each([undefined, 'lost'])('in one post, when it ends before its stream could start (fault: %s)', async (fault) => {
    const answered = gate();
    const { slack, crewcall, statuses } = await start(() => {
      // A slow commit holds the first words back.
      void crewcall.core.store.write(() => answered.opened);
      return { text: ['Forty doors ', 'cost 4,000.'] };
    });
    const unobserved = () => async () => {};
    crewcall.core.observers.push({
      run: unobserved,
      toolCall: unobserved,
      modelCall: () => ({ end: () => void setTimeout(answered.open, 20) }),
    });
    const faults = [fault];
    slack.fault = () => faults.pop();
    const thread = await slack.say('@rhonda price 40 doors');
    expect(await statuses(1)).toEqual(['completed']);
    expect(thread.messages()).toMatchObject([{ ...closed('Forty doors cost 4,000.'), signedBy: 'Rhonda' }]);
    expect(slack.callsTo('chat.startStream')).toEqual([]);
    const rows = await crewcall.core.store.db.select().from(posts);
    expect(rows).toMatchObject([{ messageId: expect.any(String), isStream: false, shows: expect.any(String) }]);
  });

  it('when Slack closes its stream during a long pause', async () => {
    const { opened: until, open } = gate();
    const { slack } = await start(() => ({
      text: ['Checking suppliers. ', 'Total: 4,200.'],
      hold: { after: 1, until },
    }));
    const thread = await slack.say('@rhonda total?');
    await expect.poll(() => thread.messages()).toHaveLength(1);
    slack.expireStreams();
    open();
    await expect
      .poll(() => thread.messages())
      .toMatchObject([{ ...closed('Checking suppliers. Total: 4,200.'), signedBy: 'Rhonda' }]);
  });

  it('when it takes longer than a stream may live', async () => {
    const timeScale = 300;
    const text = words(60);
    const { slack, crewcall } = await start(() => ({ text, deltaMs: 50 }), { timeScale });
    crewcall.core.surfaces.get('slack')!.streams!.maxAgeMs /= timeScale;
    const thread = await slack.say('@rhonda take your time');
    await expect.poll(() => shownIn(thread)).toBe(squeezed(text));
    await expect.poll(() => thread.messages().filter(({ isOpen }) => isOpen)).toEqual([]);
  });

  it.each([
    ['English', words(700)],
    ['Japanese', words(400, '日本語です')],
    ['text that grows when escaped', words(500, '<@U')],
  ])('when it is too long for one edit: %s', async (_name, text) => {
    const { opened: until, open } = gate();
    const { slack } = await start(() => ({ text, hold: { after: 5, until } }));
    slack.intercept = (method) => (method === 'chat.startStream' ? 'channel_type_not_supported' : undefined);
    const thread = await slack.say('@rhonda go on');
    await expect.poll(() => thread.messages()).toHaveLength(1);
    open();
    await expect.poll(() => shownIn(thread)).toBe(squeezed(text));
    expect(thread.messages().length).toBeGreaterThan(1);
  });

  it('when it outgrows a stream, and when a stream dies holding more than an edit can', async () => {
    const { opened: until, open } = gate();
    const text = words(2600);
    const { slack } = await start(() => ({ text, hold: { after: 1900, until } }));
    const thread = await slack.say('@rhonda go on');
    await expect.poll(() => shownIn(thread)).toContain('word1899');
    slack.expireStreams();
    open();
    await expect.poll(() => shownIn(thread)).toBe(squeezed(text));
  });

  it('without a ping, when one is split between two appends', async () => {
    const { opened: until, open } = gate();
    const { slack } = await start(() => ({ text: ['Tell <!chan', 'nel> and <@UBOB>.'], hold: { after: 1, until } }));
    const thread = await slack.say('@rhonda announce it');
    await expect.poll(() => thread.messages()).toHaveLength(1);
    open();
    await expect.poll(() => thread.messages()).toMatchObject([closed('Tell <!channel> and <@UBOB>.')]);
  });

  it("for thirty people at once, under Slack's rate limits", async () => {
    const text = words(30);
    const { slack } = await start(() => ({ text, deltaMs: 20 }), { rateTiers: true, timeScale: 20 });
    const people = Array.from({ length: 30 }, (_, index) => `U${index}`);
    for (const id of people) slack.workspace.addUser(id, id);
    const threads = await Promise.all(
      people.map((from) => slack.say('what is new in the office', { from, in: 'direct' })),
    );
    const whole = [closed(text.join('').trim())];
    await expect.poll(() => threads.map((thread) => thread.messages())).toMatchObject(threads.map(() => whole));
  });
});

describe('a deleted request', () => {
  it.each(['before any reply', 'with a reply, which leaves a tombstone'])(
    'is cancelled and leaves nothing: %s',
    async (when) => {
      const after = when === 'before any reply' ? 0 : 1;
      const { slack, model, statuses } = await start(() => ({
        text: ['Half ', 'done.'],
        hold: { after, until: gate().opened },
      }));
      const thread = await slack.say('price doors', { mention: true });
      await expect.poll(() => [model.requests.length, thread.messages().length]).toEqual([1, after]);
      await thread.delete();
      expect(await statuses(1)).toEqual(['cancelled']);
      await expect.poll(() => [...slack.workspace.messages.values()].filter(({ bot_id }) => bot_id)).toEqual([]);
    },
  );
});

it('is not ready while its socket is down, and answers again once it is back', async () => {
  const { slack, crewcall } = await start(() => ({ text: 'Back.' }), { transport: 'socket' });
  const readiness = async () => (await fetch(`${crewcall.url}/readyz`)).status;
  expect(await readiness()).toBe(200);
  const { opened: until, open } = gate();
  slack.intercept = () => until;
  slack.socket.drop();
  await expect.poll(readiness).toBe(503);
  open();
  const thread = await slack.say('@rhonda still there?');
  await expect.poll(() => thread.messages()).toMatchObject([closed('Back.')]);
  expect([await readiness(), slack.socket.opened]).toEqual([200, 2]);
});

it("shows the roster and a person's own runs on the home page", async () => {
  const { slack, settled } = await start(() => ({ text: 'Total: 300.' }));
  await slack.command('/estimate 3 doors');
  await settled(1);
  await Promise.all([slack.openHome('Ada'), slack.openHome('Bob')]);
  await expect.poll(() => slack.view('Ada', 'home')?.text).toMatch(/Rhonda.*3 doors/s);
  await expect.poll(() => slack.view('Bob', 'home')?.text).toContain('Rhonda');
  expect(slack.view('Bob', 'home').text).not.toContain('3 doors');
  await slack.clickInView('Ada', 'home', 'All agents');
  await expect.poll(() => slack.view('Ada', 'modal')?.text).toContain('Estimator');
});

it('opens a form for a bare /estimate, and starts the run with its file', async () => {
  const { slack, settled } = await start(() => ({ text: 'Total: 300.' }));
  const thread = await slack.command('/estimate');
  await slack.submit('Ada', { request: '3 doors', files: [{ name: 'prices.csv', bytes: Buffer.from('door,100') }] });
  expect(await settled(1)).toMatchObject([{ status: 'completed', message: { files: [{ name: 'prices.csv' }] } }]);
  expect(textsOf(thread).at(-1)).toBe('Total: 300.');
  expect(slack.inChannel()).toMatchObject([{ text: expect.stringMatching(/^Ada asked: .*3 doors\nprices.csv$/) }]);
});
