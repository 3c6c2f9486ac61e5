import { hash, randomBytes } from 'node:crypto';
import { clientOf } from '../api/support.ts';
import { reachConsent } from './support.ts';

export const CALLBACK = 'https://app.example/callback';

/** An app that makes each request by hand. Nothing ever goes to its callback: redirects are only read. */
export async function registerApp(site, metadata = {}) {
  const asked = { client_name: 'Desk app', redirect_uris: [CALLBACK], token_endpoint_auth_method: 'none', ...metadata };
  const { body: client } = await clientOf(site).post('/oauth2/register', asked, { 'content-type': 'application/json' });
  return appAs(site, client);
}

export function appAs(site, client) {
  const web = clientOf(site);
  const { client_id, client_secret } = client;
  const verifier = randomBytes(32).toString('base64url');
  const form = (path: string, fields: object) =>
    web.post(
      path,
      Buffer.from(String(new URLSearchParams({ client_id, ...(client_secret && { client_secret }), ...fields }))),
      {
        'content-type': 'application/x-www-form-urlencoded',
      },
    );
  const challenge = { code_challenge: hash('sha256', verifier, 'base64url'), code_challenge_method: 'S256' };
  const authorizePath = (more = {}) => {
    const all = {
      response_type: 'code',
      client_id,
      redirect_uri: client.redirect_uris[0],
      state: 'st',
      ...challenge,
      ...more,
    };
    return `/oauth2/authorize?${new URLSearchParams(Object.entries(all).filter(([, value]) => value))}`;
  };
  const exchange = (code, more = {}) =>
    form('/oauth2/token', {
      grant_type: 'authorization_code',
      code,
      redirect_uri: client.redirect_uris[0],
      code_verifier: verifier,
      ...more,
    });
  async function codeFor(person) {
    return (await (await reachConsent(site, person, authorizePath())).answer('allow')).searchParams.get('code');
  }
  return {
    client,
    form,
    authorizePath,
    exchange,
    codeFor,
    tokensFor: async (person) => (await exchange(await codeFor(person))).body,
    refresh: ({ refresh_token }) => form('/oauth2/token', { grant_type: 'refresh_token', refresh_token }),
  };
}
