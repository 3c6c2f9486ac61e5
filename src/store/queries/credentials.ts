import { and, desc, eq, gt, inArray, isNull, lt, or } from 'drizzle-orm';
import { authSessions, authUsers, type CredentialRow, credentials } from '../schema/auth.ts';
import { adapterState } from '../schema/workspaces.ts';
import type { Db, Tx } from '../store.ts';

const isValid = (kind: CredentialRow['kind'], hash: string) =>
  and(
    eq(credentials.hash, hash),
    eq(credentials.kind, kind),
    or(isNull(credentials.expiresAt), gt(credentials.expiresAt, Date.now())),
  );

/** Also forgets the credentials and browser sessions that have expired. */
export async function insertCredential(tx: Tx, row: CredentialRow): Promise<void> {
  await tx.delete(credentials).where(lt(credentials.expiresAt, Date.now()));
  await tx.delete(authSessions).where(lt(authSessions.expiresAt, new Date()));
  await tx.insert(credentials).values(row);
}

export async function findToken(db: Db, hash: string): Promise<CredentialRow | undefined> {
  return (await db.select().from(credentials).where(isValid('token', hash)))[0];
}

export async function markUsed(tx: Tx, id: string): Promise<void> {
  await tx.update(credentials).set({ usedAt: Date.now() }).where(eq(credentials.id, id));
}

/** Of any number of callers, one gets the link. */
export async function takeLink(tx: Tx, hash: string): Promise<CredentialRow | undefined> {
  return (await tx.delete(credentials).where(isValid('link', hash)).returning())[0];
}

/** Newest first. */
export async function tokensIn(db: Db, workspaceId: string): Promise<CredentialRow[]> {
  return db
    .select()
    .from(credentials)
    .where(and(eq(credentials.workspaceId, workspaceId), eq(credentials.kind, 'token')))
    .orderBy(desc(credentials.createdAt));
}

export async function deleteCredential(tx: Tx, id: string): Promise<void> {
  await tx.delete(credentials).where(eq(credentials.id, id));
}

/** Ends these accounts' browser sessions, and voids their unused links. */
export async function signOutAccounts(tx: Tx, workspaceId: string, accountIds: string[]): Promise<void> {
  const users = tx
    .select({ id: authUsers.id })
    .from(authUsers)
    .where(and(eq(authUsers.workspaceId, workspaceId), inArray(authUsers.accountId, accountIds)));
  await tx.delete(authSessions).where(inArray(authSessions.userId, users));
  await tx
    .delete(credentials)
    .where(
      and(
        eq(credentials.workspaceId, workspaceId),
        eq(credentials.kind, 'link'),
        inArray(credentials.accountId, accountIds),
      ),
    );
}

export async function addAuthUser(tx: Tx, user: typeof authUsers.$inferSelect): Promise<void> {
  await tx
    .insert(authUsers)
    .values(user)
    .onConflictDoUpdate({ target: authUsers.id, set: { name: user.name } });
}

/** Stores `value` unless the key has one. Returns whichever stands, so processes that start together agree. */
export async function keepFirstValue(tx: Tx, key: string, value: string): Promise<string> {
  await tx.insert(adapterState).values({ key, value }).onConflictDoNothing();
  const [row] = await tx.select().from(adapterState).where(eq(adapterState.key, key));
  return row?.value ?? value;
}
