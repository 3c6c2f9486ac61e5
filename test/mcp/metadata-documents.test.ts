import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { expect, test } from 'vitest';
import { providerOf } from '../../src/adapters/mcp/oauth/provider.ts';
import { oauthClients } from '../../src/store/schema/oauth.ts';
import { clientOf, startApi } from '../api/support.ts';
import { appAs, CALLBACK } from './app.ts';
import { connect } from './support.ts';

const CLIENT_ID = 'https://app.example/client.json';
const KEYS_URL = 'https://app.example/keys.json';

async function startWith(fields: object, keys: object[] = []) {
  const api = await startApi();
  const document = { client_id: CLIENT_ID, client_name: 'Cloud app', redirect_uris: [CALLBACK], ...fields };
  const published = { [CLIENT_ID]: document, [KEYS_URL]: { keys } };
  await providerOf(api.crewcall.core, async (input) => {
    const found = published[new Request(input).url];
    return found ? Response.json(found) : new Response(null, { status: 404 });
  });
  const isAccepted = async ({ access_token }) => {
    const mcp = await connect(api.crewcall, { headers: { authorization: `Bearer ${access_token}` } });
    return (await mcp.call('find_agents')).total > 0;
  };
  return { ...api, app: appAs(api.crewcall, document), isAccepted };
}

test('an app signs in by its metadata document, without registering', async () => {
  const grant_types = ['authorization_code', 'refresh_token', 'urn:ietf:params:oauth:grant-type:jwt-bearer'];
  const { crewcall, member, app, isAccepted } = await startWith({ token_endpoint_auth_method: 'none', grant_types });
  const web = clientOf(crewcall);
  const missing = await web.get(app.authorizePath({ client_id: 'https://app.example/missing.json' }));
  expect(missing.text).toContain('could not read its metadata document');

  await web.get(app.authorizePath());
  await crewcall.core.store.write((tx) => tx.delete(oauthClients));
  expect(await isAccepted((await app.refresh(await app.tokensFor(member))).body)).toBe(true);
  expect((await member.post('/api/operations/connectors')).body.items).toMatchObject([{ name: 'Cloud app' }]);
});

test('an app with a published key proves itself by an assertion, which works once', async () => {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const { crewcall, member, app, isAccepted } = await startWith(
    { token_endpoint_auth_method: 'private_key_jwt', jwks_uri: KEYS_URL },
    [{ ...publicKey.export({ format: 'jwk' }), kid: 'one', alg: 'RS256', use: 'sig' }],
  );
  const iat = Math.floor(Date.now() / 1000);
  const claims = {
    iss: CLIENT_ID,
    sub: CLIENT_ID,
    aud: `${crewcall.url}/oauth2/token`,
    jti: randomUUID(),
    iat,
    exp: iat + 200,
  };
  const signed = [{ alg: 'RS256', kid: 'one' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const proof = {
    client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
    client_assertion: `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`,
  };
  expect(await isAccepted((await app.exchange(await app.codeFor(member), proof)).body)).toBe(true);
  expect((await app.exchange(await app.codeFor(member), proof)).body.error).toBe('invalid_client');
  expect((await app.exchange(await app.codeFor(member))).body.error).toBe('invalid_client');
});
