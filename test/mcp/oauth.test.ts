import { expect, test } from 'vitest';
import { oauthAccessTokens, oauthClients, oauthRefreshTokens } from '../../src/store/schema/oauth.ts';
import { people } from '../../src/store/schema/workspaces.ts';
import { addPerson, clientOf, startApi } from '../api/support.ts';
import { startCrewcall } from '../support/crewcall.ts';
import { CALLBACK, registerApp } from './app.ts';
import { connect, reachConsent } from './support.ts';

const bearing = ({ access_token }) => ({ authorization: `Bearer ${access_token}` });

const ping = (site, headers) =>
  clientOf(site, headers).post(
    '/mcp',
    { jsonrpc: '2.0', id: 1, method: 'ping' },
    { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
  );
const statusWith = async (site, tokens) => (await ping(site, bearing(tokens))).status;

test('a client without a token is led to metadata that offers what the connectors need', async () => {
  const site = 'https://crew.example';
  const crewcall = await startCrewcall({ env: { PUBLIC_URL: site } });
  const refused = await ping(crewcall, {});
  const path = '/.well-known/oauth-protected-resource/mcp';
  expect(refused.status).toBe(401);
  expect(refused.headers.get('www-authenticate')).toContain(`resource_metadata="${site}${path}"`);
  const web = clientOf(crewcall);
  expect((await web.get(path)).body).toMatchObject({ resource: `${site}/mcp`, authorization_servers: [site] });
  expect((await web.get('/.well-known/oauth-authorization-server')).body).toMatchObject({
    issuer: site,
    registration_endpoint: `${site}/oauth2/register`,
    revocation_endpoint: `${site}/oauth2/revoke`,
    grant_types_supported: ['authorization_code', 'refresh_token'],
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: expect.arrayContaining(['none', 'private_key_jwt']),
    client_id_metadata_document_supported: true,
    authorization_response_iss_parameter_supported: true,
  });
  for (const other of ['/oauth2/get-clients', '/oauth2/userinfo', '/.well-known/openid-configuration']) {
    expect((await web.get(other)).status).toBe(404);
  }
});

test('without HTTPS, OAuth names the fix and a personal token still works', async () => {
  const { crewcall, member } = await startApi(undefined, { env: { PUBLIC_URL: 'http://crew.example' } });
  expect((await clientOf(crewcall).get('/.well-known/oauth-authorization-server')).text).toContain('PUBLIC_URL');
  expect((await ping(crewcall, member.headers)).status).toBe(200);
});

test('the consent page shows what an app says as text, asks every time, and takes no for an answer', async () => {
  const { crewcall, member } = await startApi();
  const app = await registerApp(crewcall, { client_name: '<img src=x>\u202e"Desk"', scope: 'its-own' });
  const { browser, page, path, press, answer } = await reachConsent(
    crewcall,
    member,
    app.authorizePath({ scope: 'its-own' }),
  );
  expect(page.text).toContain('&lt;img src=x&gt;&quot;Desk&quot;');
  expect(page.text).toContain('<b>app.example</b>');
  expect(page.headers.get('content-security-policy')).toContain("frame-ancestors 'none'");

  expect((await press('allow', { origin: 'https://elsewhere.example' })).status).toBe(403);
  expect((await member.post(path, Buffer.from('answer=allow'))).headers.get('location')).toMatch(/^\/sign-in\?/);
  expect((await browser.get(path.replace('app.example', 'elsewhere.example'))).status).toBe(400);
  expect(Object.fromEntries((await answer('deny')).searchParams)).toMatchObject({
    error: 'access_denied',
    state: 'st',
  });

  expect(Object.fromEntries((await answer('allow')).searchParams)).toMatchObject({ state: 'st', iss: crewcall.url });
  expect((await browser.get(app.authorizePath({ prompt: 'none' }))).headers.get('location')).toMatch(
    /^\/oauth2\/consent\?/,
  );
  expect((await ping(crewcall, browser.headers)).status).toBe(401);
});

test('a request without PKCE, for another resource or to another address gets no code', async () => {
  const { crewcall } = await startApi();
  const app = await registerApp(crewcall);
  const web = clientOf(crewcall);
  const sentTo = async (more) => (await web.get(app.authorizePath(more))).headers.get('location')!;
  expect(await sentTo({ code_challenge: '', code_challenge_method: '' })).toContain(
    `${CALLBACK}?error=invalid_request`,
  );
  expect(await sentTo({ code_challenge_method: 'plain' })).toContain(`${CALLBACK}?error=invalid_request`);
  expect(await sentTo({ resource: 'https://elsewhere.example/mcp' })).toContain(`${CALLBACK}?error=invalid_target`);
  expect((await web.get(await sentTo({ redirect_uri: 'https://elsewhere.example/' }))).text).toContain(
    'not registered',
  );
  expect((await web.get(await sentTo({ client_id: 'unknown' }))).text).toContain('does not know the app');
});

test('a code works once, with its verifier, for a token that opens /mcp alone and is stored as a hash', async () => {
  const { crewcall, member } = await startApi();
  const app = await registerApp(crewcall, { token_endpoint_auth_method: 'client_secret_post' });
  expect((await app.exchange(await app.codeFor(member), { code_verifier: 'x'.repeat(43) })).body.error).toBeDefined();
  const code = await app.codeFor(member);
  const { body: tokens } = await app.exchange(code);
  expect(await statusWith(crewcall, tokens)).toBe(200);
  expect((await clientOf(crewcall, bearing(tokens)).get('/api/agents')).status).toBe(401);
  const rows = [oauthAccessTokens, oauthRefreshTokens, oauthClients].map((table) =>
    crewcall.core.store.db.select().from(table),
  );
  const kept = JSON.stringify([await Promise.all(rows), crewcall.logged]);
  for (const secret of [tokens.access_token, tokens.refresh_token, app.client.client_secret])
    expect(kept).not.toContain(secret);

  const moved = await startCrewcall({ env: { ...crewcall.env, PUBLIC_URL: 'https://moved.example' } });
  expect(await statusWith(moved, tokens)).toBe(401);
  expect((await app.exchange(code)).body.error).toBe('invalid_grant');
});

test('refresh tokens rotate, outlive the browser session, and end the grant when an old one returns', async () => {
  const { crewcall, member } = await startApi();
  const app = await registerApp(crewcall);
  const first = await app.tokensFor(member);
  expect((await member.post('/api/operations/console/signout')).status).toBe(200);
  const { body: second } = await app.refresh(first);
  expect(second.refresh_token).not.toBe(first.refresh_token);
  expect(await statusWith(crewcall, second)).toBe(200);
  expect((await app.refresh(first)).body.refresh_token).toBe(second.refresh_token);

  await crewcall.core.store.write((tx) => tx.update(oauthRefreshTokens).set({ rotationReplayExpiresAt: new Date(0) }));
  expect((await app.refresh(first)).body.error).toBe('invalid_grant');
  expect((await app.refresh(second)).body.error).toBe('invalid_grant');
  expect(await statusWith(crewcall, second)).toBe(401);
});

test('the app, its person or an admin can end a grant at once, and nobody else', async () => {
  const { crewcall, admin, member } = await startApi();
  const other = await addPerson(crewcall, 'Cy', 'member');
  const app = await registerApp(crewcall);
  const revokers = [
    ({ refresh_token }) => app.form('/oauth2/revoke', { token: refresh_token }),
    (_tokens, id) => member.post('/api/operations/connectors/revoke', { id }),
    (_tokens, id) => admin.post('/api/operations/connectors/revoke', { id }),
  ];
  for (const revoke of revokers) {
    const tokens = await app.tokensFor(member);
    const { items } = (await member.post('/api/operations/connectors')).body;
    expect(items).toMatchObject([{ name: 'Desk app', owner: 'Bo' }]);
    expect((await other.post('/api/operations/connectors/revoke', { id: items[0].id })).status).toBe(404);
    expect((await revoke(tokens, items[0].id)).status).toBe(200);
    expect(await statusWith(crewcall, tokens)).toBe(401);
    expect((await app.refresh(tokens)).body.error).toBe('invalid_grant');
    expect((await member.post('/api/operations/connectors')).body.items).toEqual([]);
  }
});

test('a token whose person is gone gets USER_CONTEXT_MISSING', async () => {
  const { crewcall, member } = await startApi();
  const tokens = await (await registerApp(crewcall)).tokensFor(member);
  await crewcall.core.store.write((tx) => tx.delete(people));
  for (const headers of [bearing(tokens), member.headers]) {
    const mcp = await connect(crewcall, { headers });
    expect((await mcp.refusal('start_orchestration', { request: 'Go' })).code).toBe('USER_CONTEXT_MISSING');
  }
});

test('each step can go to another process', async () => {
  const env = { PUBLIC_URL: 'https://crew.example' };
  const { crewcall, member } = await startApi(undefined, { env });
  const twin = await startCrewcall({ env: crewcall.env });
  const urls = [crewcall.url, twin.url];
  const balanced = {
    get url() {
      return urls.reverse()[0]!;
    },
  };
  const app = await registerApp(balanced);
  const { press } = await reachConsent(balanced, member, app.authorizePath());
  const back = new URL((await press('allow', { origin: env.PUBLIC_URL })).headers.get('location')!);
  const { body: tokens } = await app.refresh((await app.exchange(back.searchParams.get('code'))).body);
  expect([await statusWith(crewcall, tokens), await statusWith(twin, tokens)]).toEqual([200, 200]);
});

test('registrations that nobody allowed do not pile up', async () => {
  const { crewcall, member } = await startApi();
  const { store } = crewcall.core;
  const used = await registerApp(crewcall);
  const tokens = await used.tokensFor(member);
  const createdAt = new Date(Date.now() - 5000);
  const idle = Array.from({ length: 1010 }, (_, n) => ({
    id: `${n}`,
    clientId: `${n}`,
    redirectUris: '[]',
    createdAt,
  }));
  await store.write(async (tx) => {
    await tx.update(oauthClients).set({ createdAt: new Date(0) });
    for (const row of idle) await tx.insert(oauthClients).values(row);
  });
  const fresh = await registerApp(crewcall);
  expect(await store.db.select().from(oauthClients)).toHaveLength(1001);
  expect((await used.refresh(tokens)).status).toBe(200);
  expect(await statusWith(crewcall, await fresh.tokensFor(member))).toBe(200);
});
