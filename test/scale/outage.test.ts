import { expect, it } from 'vitest';
import { posts } from '../../src/store/schema/runs.ts';
import { closing, environmentFor } from '../support/crewcall.ts';
import { spawnServer } from '../support/process.ts';
import { gate, PLATFORMS, startScene, textOf, textsOf } from '../support/scene.ts';
import { needs, SECRET, startPostgres } from '../support/services.ts';

it.for(PLATFORMS)(
  'asks people on %s to try again while the database is down, and keeps what was paid for',
  async (platform, context) => {
    needs(context, { database: 'postgres' });
    const postgres = await closing(startPostgres());
    const env = { DATABASE_URL: postgres.url, CREWCALL_SECRET: SECRET };
    const rest = gate();
    const script = () => ({ text: ['So far ', 'so good.'], hold: { after: 1, until: rest.opened } });
    const { chat, model, crewcall, settled, privateText } = await startScene(platform, script, { env });
    const early = await chat.say('@rhonda how is it going');
    await expect.poll(() => textOf(early)).toContain('So far');
    // A commit that the outage cuts in two has an unknown outcome, which is the case of a crash.
    await expect
      .poll(() => crewcall.core.store.db.select().from(posts))
      .toMatchObject([{ messageId: expect.any(String) }]);

    await postgres.stop();
    rest.open();
    await expect.poll(async () => (await fetch(`${crewcall.url}/readyz`)).json()).toMatchObject({ ok: false });
    const refused = await chat.say('price 40 doors', { in: 'direct' }).catch(() => undefined);
    // Only Discord has no acknowledgement to hold back.
    expect(refused === undefined).toBe(platform !== 'discord');
    await expect.poll(privateText).toMatch(/(?:try|send it) again/);

    await postgres.start();
    await expect.poll(async () => (await fetch(`${crewcall.url}/readyz`)).status).toBe(200);
    expect(await settled(1)).toMatchObject([{ status: 'completed' }]);
    expect(textsOf(early)).toEqual([expect.stringContaining('So far so good.')]);
    expect(model.requests).toHaveLength(1);
  },
);

it('loads neither pg, ioredis nor BullMQ on one machine', async () => {
  const listLoaded = `import { createRequire } from 'node:module';
    process.on('exit', () => console.log(Object.keys(createRequire(process.execPath).cache).join(' ')));`;
  const nodeArgs = ['--import', `data:text/javascript,${encodeURIComponent(listLoaded)}`];
  const { stdout } = await (await spawnServer(environmentFor({}), { nodeArgs })).kill();
  expect(stdout).toContain('better-sqlite3');
  expect(stdout).not.toMatch(/node_modules.(?:pg|ioredis|bullmq)\b/);
});
