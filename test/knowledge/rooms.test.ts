import { describe, expect, test } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { startTeams } from '../stand-ins/teams.ts';
import { PLATFORMS, startScene, textOf } from '../support/scene.ts';
import { askingIn, call, HANDBOOK, obliging, PAYROLL } from './support.ts';

const SEARCH = call('search_knowledge', { query: 'reimbursement' });
const READ = call('read_document', { path: 'Payroll/salaries.md' });
const remember = (text: string) => call('memory', { remember: text });
const rosterFiles = { ...HANDBOOK, ...PAYROLL };

describe.each(PLATFORMS)('on %s', (platform) => {
  test('restricted knowledge reaches only its audience, in private or in a channel that it names', async () => {
    const scene = await startScene(platform, obliging, { rosterFiles });
    const ask = askingIn(scene);
    const inChannel = await ask(SEARCH, { from: 'Admin' });
    expect(inChannel.result).toMatch(/Handbook\/travel.md, section.*45 cents.*direct message/s);
    expect(inChannel.sent).not.toMatch(/91000|Payroll|Confidential/);
    for (const attempt of [
      READ,
      call('list_folder', { folder: 'Payroll' }),
      call('read_file', { name: 'Payroll/salaries.md' }),
    ]) {
      expect((await ask(attempt, { from: 'Admin' })).result).toMatch(/^Some knowledge cannot be used here/);
    }
    expect((await ask(SEARCH, { from: 'Admin', in: 'direct' })).result).toContain('91000');
    expect((await ask(SEARCH, { in: 'direct' })).sent).not.toMatch(/91000|Payroll|cannot be used here/);
    expect((await ask(READ, { in: 'direct' })).result).toContain('There is no knowledge folder');

    await scene.crew('knowledge set Payroll audience admin here');
    expect((await ask(READ, { from: 'Admin' })).result).toContain('91000');
    expect((await ask(READ, { from: 'Admin', in: 'other channel' })).sent).not.toContain('91000');
    expect((await ask(SEARCH)).sent).not.toContain('91000');

    await scene.crew('knowledge set Payroll audience here');
    expect((await ask(READ)).result).toContain('91000');
    expect((await ask(SEARCH, { from: 'Bob', in: 'direct' })).sent).not.toMatch(/91000|Payroll|cannot be used here/);
  });

  test('a note is shown, and comes back only where it was learnt', async () => {
    const scene = await startScene(platform, obliging);
    const ask = askingIn(scene);
    await ask(remember('Ada is leaving in May'), { in: 'direct' });
    expect(scene.privateText()).toContain('will remember: Ada is leaving in May');
    expect(textOf((await ask(remember('Deliveries go to gate 4'))).thread)).toContain(
      'will remember: Deliveries go to gate 4',
    );

    const inChannel = await ask('what do you know?');
    expect(inChannel.sent).toContain('gate 4');
    expect(inChannel.sent).not.toContain('leaving');
    expect(inChannel.asked[0]?.system).not.toContain('gate 4');
    expect((await ask('and here?', { in: 'other channel' })).sent).not.toMatch(/leaving|gate 4/);
    expect((await ask('and me?', { from: 'Bob', in: 'direct' })).sent).not.toMatch(/leaving|gate 4/);
    expect((await ask('and me?', { in: 'direct' })).sent).toMatch(/Your notes.*leaving in May/);
  });
});

const SHARED: [string, () => Promise<any>, any][] = [
  [
    'slack',
    async () => {
      const slack = await startSlack();
      slack.workspace.addChannel('CSHARED', 'shared', { is_ext_shared: true });
      return slack;
    },
    'CSHARED',
  ],
  ['teams', () => startTeams(), 'shared channel'],
  ['discord', () => startDiscord({ community: true }), undefined],
];

test.each(SHARED)(
  'a channel that outsiders read hears no knowledge and keeps no notes, on %s',
  async (_, start, channel) => {
    const ask = askingIn(await startScene(start(), obliging, { rosterFiles: HANDBOOK }));
    const how = { from: 'Admin', in: channel } as const;
    const searched = await ask(SEARCH, how);
    expect(searched.result).toContain('direct message');
    expect(searched.sent).not.toMatch(/45 cents|Handbook|How we work/);
    expect((await ask(remember('Our margin is 12%'), how)).result).toContain('You keep no notes in this channel');
  },
);

test('once a channel is shared, its notes drop out, and knowledge returns only when its audience names the channel', async () => {
  const scene = await startScene(startSlack(), obliging, { rosterFiles: HANDBOOK });
  const ask = askingIn(scene);
  await ask(remember('Our margin is 12%'));
  scene.chat.workspace.channels.get(scene.chat.ids.general).is_ext_shared = true;
  expect((await ask(SEARCH)).sent).not.toMatch(/margin|45 cents/);
  await scene.crew('knowledge set Handbook audience here');
  expect((await ask(SEARCH)).result).toContain('45 cents');
});

test("a note from a private thread stays out of the thread's channel", async () => {
  const scene = await startScene(startDiscord(), obliging);
  const ask = askingIn(scene);
  const root = await scene.chat.say('Planning');
  await scene.chat.say('In here', { in: root });
  Object.assign(scene.chat.world.channels.get(root.id), { type: 12, member_ids_preview: [scene.chat.ids.Ada] });
  await ask(remember('The party is on Friday'), { in: root });
  expect((await ask('anything?', { in: root })).sent).toMatch(/Your notes.*party/);
  expect((await ask('anything?')).sent).not.toContain('party');
});
