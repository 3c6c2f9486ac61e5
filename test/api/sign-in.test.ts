import { request } from 'node:http';
import { eq } from 'drizzle-orm';
import { describe, expect, it } from 'vitest';
import { endpoints } from '../../src/adapters/http/endpoints/index.ts';
import { credentials } from '../../src/store/schema/auth.ts';
import { scratchFolder } from '../support/crewcall.ts';
import { startScene } from '../support/scene.ts';
import { addPerson, clientOf, signIn, startApi } from './support.ts';

/** With headers that `fetch` keeps to itself, and a body that need never end. */
function statusOf(url: string, method: string, headers: Record<string, string>, opening?: Buffer) {
  return new Promise<number | undefined>((resolve, reject) => {
    const sent = request(url, { method, headers }, (response) => {
      resolve(response.statusCode);
      sent.destroy();
    }).on('error', reject);
    if (opening) sent.write(opening);
    else sent.end();
  });
}

describe('a sign-in link', () => {
  it('survives previews, signs in once, and ends with signing out', async () => {
    const { crewcall, member } = await startApi();
    const link = await member.signInLink();
    for (const method of ['GET', 'HEAD']) expect((await fetch(link, { method })).status).toBe(200);

    const browsers = await Promise.all([1, 2, 3].map(() => signIn(crewcall, link)));
    expect(browsers.map(({ response }) => response.status).sort((a, b) => a - b)).toEqual([200, 403, 403]);
    const browser = browsers.find(({ setCookie }) => setCookie)!;
    expect(browser.setCookie).toMatch(/HttpOnly.*SameSite=Lax/i);
    await crewcall.restart();
    expect((await browser.get('/api/me')).body).toMatchObject({ name: 'Bo', role: 'member' });

    expect((await browser.post('/api/sign-out')).status).toBe(200);
    expect((await browser.get('/api/me')).status).toBe(401);
  });

  it('expires, and is no token', async () => {
    const { crewcall, member } = await startApi();
    const link = await member.signInLink();
    const asToken = clientOf(crewcall, { authorization: `Bearer ${new URL(link).hash.slice(1)}` });
    expect((await asToken.get('/api/me')).status).toBe(401);
    await crewcall.core.store.write((tx) =>
      tx.update(credentials).set({ expiresAt: 1 }).where(eq(credentials.kind, 'link')),
    );
    expect((await signIn(crewcall, link)).response.body.error.message).toContain('/crew console');
  });

  it('comes privately from /crew console, and /crew console signout ends its session', async () => {
    const env = { PUBLIC_URL: 'https://crew.example.com' };
    const { crewcall, crew } = await startScene('slack', () => ({ text: 'Hi.' }), { env });
    const [link = ''] =
      /https:\/\/crew\.example\.com\/sign-in#[\w-]+/.exec(JSON.stringify(await crew('console'))) ?? [];
    const browser = await signIn(crewcall, link);
    expect(browser.setCookie).toContain('Secure');
    expect((await browser.get('/api/me')).body.id).toMatch(/^slack:/);
    await crew('console signout');
    expect((await browser.get('/api/me')).status).toBe(401);
  });
});

describe('a personal token', () => {
  it('is made in a browser, kept as a hash, and dead once revoked', async () => {
    const { crewcall, member, admin } = await startApi();
    const browser = await signIn(crewcall, await member.signInLink());
    const { id, token } = (await browser.post('/api/tokens', { name: 'Reports' })).body;
    const program = clientOf(crewcall, { authorization: `Bearer ${token}` });
    expect((await program.get('/api/tokens')).body.items[0]).toMatchObject({ id, lastUsedAt: expect.any(String) });
    const stored = await crewcall.core.store.db.select().from(credentials);
    expect(JSON.stringify([stored, crewcall.logged])).not.toContain(token);

    for (const path of ['/api/tokens', '/api/operations/token', '/api/operations/console']) {
      expect((await program.post(path)).status).toBe(403);
    }
    expect((await program.send('DELETE', `/api/tokens/${admin.tokenId}`)).status).toBe(404);
    expect((await admin.send('DELETE', `/api/tokens/${id}`)).status).toBe(200);
    expect((await program.get('/api/me')).status).toBe(401);
  });

  it('has the role that its owner has now', async () => {
    const { member, admin } = await startApi();
    expect((await member.get('/api/agents')).status).toBe(200);
    await admin.post('/api/operations/role/set', { person: member.id, role: 'guest' });
    expect((await member.get('/api/agents')).status).toBe(403);
  });

  it("gives the operator an owner's rights, and not the terminal's", async () => {
    const { crewcall, member } = await startApi();
    const owner = await addPerson(crewcall, 'Operator', 'operator');
    const { id } = (await member.post('/api/chat', { message: 'My salary?', waitSeconds: 20 })).body;
    expect((await owner.get('/api/me')).body.role).toBe('owner');
    expect(await owner.run(id)).toMatchObject({ status: 'completed', title: null, request: null, result: null });
    expect((await owner.post('/api/operations/workspace/create', { id: 'other' })).status).toBe(403);
    expect((await owner.post('/api/operations/skills/add', { folder: scratchFolder() })).status).toBe(403);
  });
});

describe('a request', () => {
  it('gets the same 401 at every path without credentials', async () => {
    const { crewcall } = await startApi();
    const stranger = clientOf(crewcall, { authorization: 'Bearer crewcall_wrong' });
    const paths = [...endpoints, { method: 'GET', path: '/api/none' }, { method: 'GET', path: '/assets/app.js' }];
    const answers = new Set<string>();
    for (const { method, path } of paths) {
      const { status, text } = await stranger.send(method, path.replace(/:\w+/g, 'x'));
      answers.add(`${status} ${text}`);
    }
    expect([...answers]).toEqual([expect.stringMatching(/^401 /)]);
  });

  it('is refused from another site or under another host name', async () => {
    const { crewcall, member } = await startApi(undefined, { env: { PUBLIC_URL: 'https://crew.example.com' } });
    const { headers } = await signIn(crewcall, await member.signInLink());
    const ask = (more: Record<string, string>) => statusOf(`${crewcall.url}/api/me`, 'GET', { ...headers, ...more });
    expect(await ask({ origin: crewcall.url })).toBe(200);
    expect(await ask({ host: 'crew.example.com', origin: 'https://crew.example.com' })).toBe(200);
    expect(await ask({ host: 'crew.example.com', origin: 'http://crew.example.com' })).toBe(403);
    expect(await ask({ origin: 'https://other.example.com' })).toBe(403);
    expect(await ask({ origin: 'null' })).toBe(403);
    expect(await ask({ 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'script' })).toBe(403);
    expect(await ask({ host: 'other.example.com', origin: 'http://other.example.com' })).toBe(403);
  });

  it('gets a 413 before a body over the limit has ended', async () => {
    const { crewcall, member } = await startApi(undefined, { env: { CREWCALL_MAX_FILE_BYTES: '1000' } });
    const declared = { ...member.headers, 'content-length': '900000000' };
    expect(await statusOf(`${crewcall.url}/api/runs`, 'POST', declared, Buffer.from('{'))).toBe(413);
    expect(await statusOf(`${crewcall.url}/api/uploads?name=a`, 'POST', member.headers, Buffer.alloc(1001))).toBe(413);
  });

  it('gets a 400 that names the fault', async () => {
    const { member } = await startApi();
    const bytes = (text: string) => new TextEncoder().encode(text);
    expect((await member.post('/api/runs', bytes('{"request":'))).body.error.message).toContain('not valid JSON');
    expect((await member.post('/api/runs', [])).status).toBe(400);
    expect((await member.get('/api/runs?limit=many')).body.error.field).toBe('limit');
    expect((await member.get('/api/runs/a%00b')).body.error.field).toBe('id');
    expect((await member.post('/api/operations/usage', { moth: '2027-01' })).body.error.message).toContain('month');
    expect((await member.post('/api/operations/usage', bytes('\ufeff{"month": "2027-01"}\r\n'))).status).toBe(200);
  });
});

describe("the console's files", () => {
  it('are served after signing in, with the page for any other path', async () => {
    const CREWCALL_CONSOLE_DIR = scratchFolder({ 'index.html': '<p>Console</p>', 'assets/app-1.js': 'run()' });
    const { crewcall, member } = await startApi(undefined, { env: { CREWCALL_CONSOLE_DIR } });
    const visit = await clientOf(crewcall).get('/runs/r_1?tab=cost', { accept: 'text/html' });
    expect(visit.headers.get('location')).toBe('/sign-in?next=%2Fruns%2Fr_1%3Ftab%3Dcost');

    const browser = await signIn(crewcall, await member.signInLink());
    const page = await browser.get('/runs/r_1');
    expect(page.text).toBe('<p>Console</p>');
    expect(page.headers.get('content-security-policy')).toContain("img-src 'self' data: blob:;");
    expect((await browser.get('/assets/app-1.js')).headers.get('cache-control')).toContain('immutable');
    expect((await browser.get('/assets/app-0.js')).status).toBe(404);
    expect((await browser.get('/api/none')).status).toBe(404);
  });
});
