import { and, desc, eq } from 'drizzle-orm';
import { type SessionRow, sessions } from '../schema/inbox.ts';
import { type Db, prepared, type Tx } from '../store.ts';
import { placeholdersOf, preparedInsert, preparedUpdate } from './prepared-writes.ts';

const given = placeholdersOf(sessions);

export const insertSession = preparedInsert(sessions);

const update = preparedUpdate<typeof sessions, 'id'>(sessions, eq(sessions.id, given.id));

export const updateSession = (tx: Tx, id: string, changes: Partial<SessionRow>): Promise<unknown> =>
  update(tx, { id }, changes);

const selectSession = prepared((db: Db) => db.select().from(sessions).where(eq(sessions.id, given.id)));

export const findSession = async (db: Db, id: string): Promise<SessionRow | undefined> =>
  (await selectSession(db, { id }))[0];

const selectInConversation = prepared((db: Db) =>
  db
    .select()
    .from(sessions)
    .where(and(eq(sessions.conversation, given.conversation), eq(sessions.workspaceId, given.workspaceId)))
    .orderBy(desc(sessions.createdAt))
    .limit(10),
);

/** The latest sessions of a conversation, newest first. */
export const sessionsIn = (db: Db, workspaceId: string, conversation: string): Promise<SessionRow[]> =>
  selectInConversation(db, { workspaceId, conversation });
