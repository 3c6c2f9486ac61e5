import { and, desc, eq, gt, inArray, isNull, lt, notInArray } from 'drizzle-orm';
import { authUsers, authVerifications } from '../schema/auth.ts';
import {
  oauthAccessTokens,
  oauthClientAssertions,
  oauthClients,
  oauthConsents,
  oauthRefreshTokens,
} from '../schema/oauth.ts';
import type { Db, Tx } from '../store.ts';

/** Anyone can register an app, so only the newest of those that nobody has allowed are kept. */
const UNUSED_CLIENTS_KEPT = 1000;

export interface AccessGrant {
  /** A JSON list of what it was issued for. */
  resources: string | null;
  person: { workspaceId: string; accountId: string } | null;
}

export async function findAccessGrant(db: Db, hash: string): Promise<AccessGrant | undefined> {
  const { token, revoked, expiresAt, resources, userId } = oauthAccessTokens;
  const [grant] = await db
    .select({ resources, person: { workspaceId: authUsers.workspaceId, accountId: authUsers.accountId } })
    .from(oauthAccessTokens)
    .leftJoin(authUsers, eq(authUsers.id, userId))
    .where(and(eq(token, hash), isNull(revoked), gt(expiresAt, new Date())));
  return grant;
}

export async function clientNameOf(db: Db, clientId: string): Promise<string | null | undefined> {
  const [client] = await db.select().from(oauthClients).where(eq(oauthClients.clientId, clientId));
  return client?.name;
}

export interface Connector {
  id: string;
  clientId: string;
  userId: string;
  accountId: string;
  name: string | null;
  renewedAt: Date;
}

/** The apps that can still act for someone, most recently renewed first. One that signed in twice is listed twice. */
export async function connectorsIn(db: Db, workspaceId: string): Promise<Connector[]> {
  const { clientId, userId, createdAt: renewedAt, revoked, expiresAt } = oauthRefreshTokens;
  const { accountId } = authUsers;
  return db
    .select({ id: oauthConsents.id, clientId, userId: authUsers.id, accountId, name: oauthClients.name, renewedAt })
    .from(authUsers)
    .innerJoin(oauthRefreshTokens, eq(userId, authUsers.id))
    .innerJoin(oauthConsents, and(eq(oauthConsents.clientId, clientId), eq(oauthConsents.userId, userId)))
    .leftJoin(oauthClients, eq(oauthClients.clientId, clientId))
    .where(and(eq(authUsers.workspaceId, workspaceId), isNull(revoked), gt(expiresAt, new Date())))
    .orderBy(desc(renewedAt));
}

/** The consent stays, so that the app's registration does: it is never taken for a yes. */
export async function deleteTokensOf(tx: Tx, { clientId, userId }: Connector): Promise<void> {
  for (const table of [oauthRefreshTokens, oauthAccessTokens]) {
    await tx.delete(table).where(and(eq(table.clientId, clientId), eq(table.userId, userId)));
  }
}

export async function forgetStaleOauth(tx: Tx): Promise<void> {
  for (const table of [oauthAccessTokens, oauthRefreshTokens, oauthClientAssertions, authVerifications]) {
    await tx.delete(table).where(lt(table.expiresAt, new Date()));
  }
  const surplus = tx
    .select({ id: oauthClients.id })
    .from(oauthClients)
    .where(notInArray(oauthClients.clientId, tx.select({ id: oauthConsents.clientId }).from(oauthConsents)))
    .orderBy(desc(oauthClients.createdAt))
    .limit(Number.MAX_SAFE_INTEGER)
    .offset(UNUSED_CLIENTS_KEPT);
  await tx.delete(oauthClients).where(inArray(oauthClients.id, surplus));
}
