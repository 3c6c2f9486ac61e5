import { and, desc, eq, inArray, or, sql } from 'drizzle-orm';
import { type NoteRow, memoryNotes as notes } from '../schema/knowledge.ts';
import { people } from '../schema/workspaces.ts';
import { type Db, prepared, type Tx } from '../store.ts';

const value = sql.placeholder;
const inWorkspace = eq(notes.workspaceId, value('workspaceId'));
const ofAgent = and(inWorkspace, eq(notes.agentId, value('agentId')));

const accountsOfPerson = (db: Db) =>
  db
    .select({ id: people.id })
    .from(people)
    .where(and(eq(people.workspaceId, value('workspaceId')), eq(people.personId, value('personId'))));

const selectPersonal = prepared((db: Db) =>
  db
    .select()
    .from(notes)
    .where(and(ofAgent, inArray(notes.place, accountsOfPerson(db))))
    .orderBy(notes.createdAt, notes.id),
);

const selectShared = prepared((db: Db) =>
  db
    .select()
    .from(notes)
    .where(and(ofAgent, inArray(notes.place, [value('channel'), value('thread')])))
    .orderBy(notes.createdAt, notes.id),
);

const selectListed = prepared((db: Db) =>
  db
    .select()
    .from(notes)
    .where(and(inWorkspace, or(inArray(notes.authorId, accountsOfPerson(db)), eq(notes.place, value('channel')))))
    .orderBy(desc(notes.createdAt), notes.id),
);

export type NoteScope = { workspaceId: string; agentId: string } & (
  | { personId: string }
  | { channel: string; thread: string }
);

/** Oldest first. A person's notes are those of all their linked accounts. */
export const notesIn = (db: Db, scope: NoteScope): Promise<NoteRow[]> =>
  'personId' in scope ? selectPersonal(db, scope) : selectShared(db, scope);

/** Those from a person's requests anywhere, and anyone's in one channel. Newest first. */
export const notesOfPersonOrChannel = (
  db: Db,
  scope: { workspaceId: string; personId: string; channel: string },
): Promise<NoteRow[]> => selectListed(db, scope);

export async function insertNote(tx: Tx, note: NoteRow): Promise<void> {
  await tx.insert(notes).values(note).onConflictDoNothing();
}

export async function eraseNotes(tx: Tx, ids: string[]): Promise<void> {
  if (ids.length > 0) await tx.delete(notes).where(inArray(notes.id, ids));
}
