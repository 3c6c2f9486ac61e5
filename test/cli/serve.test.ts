import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startSlack } from '../stand-ins/slack.ts';
import { closing, scratchFolder } from '../support/crewcall.ts';
import { serveLoopback } from '../support/loopback.ts';
import { runCli, spawnServer } from '../support/process.ts';
import { textOf } from '../support/scene.ts';
import { startShell } from './support.ts';

/** Node's own coverage report lists every script that a process has run. */
const scriptsIn = (folder: string) =>
  readdirSync(folder)
    .flatMap((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')).result.map(({ url }) => url))
    .join('\n');

describe('crewcall serve', () => {
  it.each(['SIGTERM', 'SIGINT'] as const)('stops cleanly on %s', async (signal) => {
    const server = await spawnServer({});
    expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
    expect(await server.kill(signal)).toMatchObject({ code: 0, stdout: '' });
  });

  it('reads .env as Windows saves it, and lets the environment win', async () => {
    const cwd = scratchFolder({ '.env': '\uFEFFPORT=eighty\r\nLOG_LEVEL=loud\r\n' });
    const { code, stderr } = await runCli(['serve'], { cwd, env: { LOG_LEVEL: 'info' } });
    expect(code).toBe(1);
    expect(stderr).toBe('PORT must be a number from 0 to 65535. Correct it in the environment or in .env.\n');
  });

  it('names a port that is taken, without a stack trace', async () => {
    const { port } = await closing(serveLoopback(() => {}));
    const { code, stderr } = await runCli(['serve'], { env: { PORT: String(port) } });
    expect(code).toBe(1);
    expect(stderr).toMatch(/(?:^|\n)Cannot listen on .* Set PORT or HOST to a free address\.\n$/);
  });

  it('uses a change made at the command line on the next message, and loads only the SDKs in use', async () => {
    const { cli, place } = await startShell(({ system }) => ({ text: system.includes('tiles') ? 'Tiles!' : '?' }));
    const slack = await closing(startSlack());
    const coverage = scratchFolder();
    const server = await spawnServer({ ...place.env, ...slack.env, NODE_V8_COVERAGE: coverage });
    await slack.attach(server.url);
    await cli(['add', 'Tony', '--triggers', '@tony', '--instructions', 'Talk of tiles.']);
    const thread = await slack.say('@tony what is new');
    await expect.poll(() => textOf(thread)).toContain('Tiles!');

    expect((await server.kill()).code).toBe(0);
    const packages = new Set(scriptsIn(coverage).match(/(?<=node_modules\/)(?:@[^/]+\/)?[^/]+/g));
    expect(packages).toContain('@slack/bolt');
    expect([...packages].filter((name) => /botbuilder|botframework|discord|^openai|clack/.test(name))).toEqual([]);
  });
});
