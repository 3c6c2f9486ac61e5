import { randomBytes } from 'node:crypto';
import { deleteAccount, insertSignIn, saveAccount, takeSignIn } from '../../store/queries/tools.ts';
import type { Actor } from '../access/actor.ts';
import type { Core } from '../core.ts';
import { CrewcallError } from '../errors.ts';
import { fingerprint } from '../ids.ts';
import type { Card } from '../ports/cards.ts';
import { type Grant, OutsideError } from '../ports/outside.ts';
import { remoteServerOf } from './servers.ts';
import { SIGN_IN_PATH, type SourceDefinition, type ToolSource } from './source.ts';
import { expanded, variablesOf } from './variables.ts';

const LINK_MINUTES = 15;
const AGAIN = 'Ask for a new link with /crew tools signin.';

export const signInCard = (name: string, url: string): Card => [
  { type: 'link', label: `Sign in to ${name}`, url },
  { type: 'note', text: `The link works once, for ${LINK_MINUTES} minutes. It is yours alone: do not pass it on.` },
];

function requirePersonal(source: ToolSource): ToolSource<SourceDefinition<'http'>> {
  const { name, definition } = source;
  if (definition.type === 'http' && definition.oauth) return { ...source, definition };
  throw new CrewcallError('INVALID_INPUT', `${name} has no personal sign-in.`);
}

function asRefusal(error: unknown): never {
  throw error instanceof OutsideError ? new CrewcallError('INVALID_INPUT', error.message) : error;
}

/** Finds the server's sign-in and registers with it, which also tests it. Nothing is stored. */
export async function beginSignIn(
  core: Core,
  given: ToolSource,
): Promise<{ url: string; state: string; grant: Grant }> {
  const source = requirePersonal(given);
  if (!core.publicUrl) {
    const message = `Signing in to ${source.name} needs an address to come back to. The operator must set PUBLIC_URL.`;
    throw new CrewcallError('INVALID_INPUT', message);
  }
  const state = randomBytes(24).toString('base64url');
  const { oauth } = expanded(source.definition, variablesOf(core.secrets, source));
  const request = { ...oauth, state, redirectUrl: core.publicUrl + SIGN_IN_PATH };
  return { state, ...(await core.outside.beginSignIn(remoteServerOf(core, source), request).catch(asRefusal)) };
}

/** Where this person signs in to a server with their own account. Show it to nobody else. */
export async function signInLink(core: Core, source: ToolSource, person: Pick<Actor, 'id' | 'name'>): Promise<string> {
  const { url, state, grant } = await beginSignIn(core, source);
  await core.store.write((tx) =>
    insertSignIn(tx, {
      id: fingerprint(state),
      workspaceId: source.workspaceId,
      sourceId: source.id,
      personId: person.id,
      personName: person.name,
      sealed: core.secrets.seal(JSON.stringify(grant)),
      expiresAt: Date.now() + LINK_MINUTES * 60_000,
    }),
  );
  return url;
}

async function finishSignIn(core: Core, query: URLSearchParams): Promise<string> {
  const signIn = await core.store.write((tx) => takeSignIn(tx, fingerprint(query.get('state') ?? '')));
  const sources = signIn ? [...(await core.workspaces.get(signIn.workspaceId)).toolSources.values()] : [];
  const source = sources.find(({ id }) => id === signIn?.sourceId);
  const begun = signIn && core.secrets.open(signIn.sealed);
  if (!source || !begun) throw new CrewcallError('NOT_FOUND', 'This link has expired, or has been used.');
  const code = query.get('code');
  if (!code) throw new CrewcallError('FORBIDDEN', `${source.name} did not grant access.`);

  const server = remoteServerOf(core, requirePersonal(source));
  const answer = { code, iss: query.get('iss') ?? undefined };
  const grant = await core.outside.finishSignIn(server, JSON.parse(begun) as Grant, answer).catch(asRefusal);
  const { workspaceId, sourceId, personId, personName } = signIn;
  await core.store.write(async (tx) => {
    // The account before this one may have had other tools.
    await deleteAccount(tx, signIn);
    await saveAccount(tx, { workspaceId, sourceId, personId, sealed: core.secrets.seal(JSON.stringify(grant)) });
  });
  return `Agents can now use this ${source.name} account when ${personName} asks. You can close this page.\n\nIf you are not ${personName}, withdraw Crewcall's access at ${source.name} and tell an admin.`;
}

const page = (status: number, text: string): Response =>
  new Response(text, {
    status,
    headers: {
      'content-type': 'text/plain; charset=utf-8',
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    },
  });

/** Answers at `SIGN_IN_PATH`, where a server sends people back. The link's `state` is its only credential. */
export const signInCallback =
  (core: Core) =>
  async (request: Request): Promise<Response> => {
    try {
      return page(200, await finishSignIn(core, new URL(request.url).searchParams));
    } catch (error) {
      if (!(error instanceof CrewcallError)) throw error;
      return page(400, `${error.message} ${AGAIN}`);
    }
  };
