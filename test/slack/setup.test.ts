import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { SCOPES, slackCreateAppUrl, slackManifest } from '../../src/adapters/slack/manifest.ts';
import { readSlackSettings } from '../../src/adapters/slack/settings.ts';
import { MANIFEST } from '../stand-ins/slack/server.ts';
import { connect } from './connect.ts';

describe('settings', () => {
  it('are absent when nothing is set', () => {
    expect(readSlackSettings({ SLACK_BOT_TOKEN: ' ', SLACK_API_URL: 'http://127.0.0.1:1' })).toBeUndefined();
  });

  it.each([
    [{ SLACK_APP_TOKEN: 'xapp-1' }, /SLACK_BOT_TOKEN is not set.*OAuth & Permissions/],
    [{ SLACK_BOT_TOKEN: 'xoxb-1' }, /SLACK_APP_TOKEN.*or SLACK_SIGNING_SECRET/],
    [{ SLACK_BOT_TOKEN: 'xapp-1', SLACK_APP_TOKEN: 'xoxb-1' }, /not a bot token.*not an app-level token/s],
    [{ SLACK_BOT_TOKEN: 'xoxb-1', SLACK_SIGNING_SECRET: 'xapp-1' }, /SLACK_SIGNING_SECRET holds a token/],
    [{ SLACK_BOT_TOKEN: 'xoxb-1', SLACK_SIGNING_SECRET: 's', SLACK_API_URL: 'slack' }, /SLACK_API_URL is not/],
  ])('name what is wrong with %o', (env, problem) => {
    expect(() => readSlackSettings(env)).toThrow(problem);
  });
});

describe('the manifest', () => {
  it('is the one in manifest.yml', () => {
    expect(slackManifest()).toEqual(MANIFEST);
  });

  it('has every scope explained in the docs', () => {
    const page = readFileSync(new URL('../../docs/slack.md', import.meta.url), 'utf8');
    expect(Object.keys(SCOPES).filter((scope) => !page.includes(`\`${scope}\``))).toEqual([]);
  });

  it('points everything at a public address, and lists only commands that Slack takes', () => {
    const names = ['Quote', 'quote', 'remind', 'x'.repeat(32), ...Array.from({ length: 60 }, (_, i) => `c${i}`)];
    const commands = names.map((name) => ({ name, description: '' }));
    const { features, settings }: any = slackManifest({ commands, publicUrl: 'https://crew.example/' });
    const url = 'https://crew.example/slack/events';
    expect(features.slash_commands).toHaveLength(50);
    expect(features.slash_commands.slice(0, 3)).toMatchObject(
      ['/crew', '/quote', '/c0'].map((command) => ({ command, url })),
    );
    expect(settings).toMatchObject({
      socket_mode_enabled: false,
      event_subscriptions: { request_url: url },
      interactivity: { request_url: url },
    });
  });

  it('travels whole in the link that creates the app', () => {
    const link = new URL(slackCreateAppUrl(slackManifest()));
    expect(JSON.parse(link.searchParams.get('manifest_json')!)).toEqual(MANIFEST);
  });
});

describe('the check', () => {
  it('passes a complete app, and names a missing scope', async () => {
    const { slack, connection } = await connect({ transport: 'socket', isStarted: false });
    expect((await connection.check()).map(({ level }) => level)).toEqual(['ok', 'ok', 'ok']);
    slack.scopes.delete('files:read');
    expect(await connection.check()).toContainEqual({
      level: 'problem',
      text: expect.stringContaining('files:read'),
      fix: expect.stringContaining('reinstall'),
    });
  });

  it.each([
    ['SLACK_BOT_TOKEN', { botToken: 'xoxb-wrong' }],
    ['SLACK_APP_TOKEN', { appToken: 'xapp-wrong' }],
  ])('names a refused %s, as does starting', async (variable, settings) => {
    const { connection, intake } = await connect({ transport: 'socket', settings, isStarted: false });
    const refusal = `Slack refused ${variable} (invalid_auth)`;
    expect((await connection.check()).filter(({ level }) => level === 'problem')).toMatchObject([
      { text: expect.stringContaining(refusal) },
    ]);
    await expect(connection.start(intake)).rejects.toThrow(refusal);
    expect(connection.trouble()).toBeDefined();
  });
});
