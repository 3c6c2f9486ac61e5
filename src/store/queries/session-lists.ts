import { and, count, desc, eq, exists, inArray, isNull, lt, or, type SQL, sql } from 'drizzle-orm';
import { type SessionRow, sessions } from '../schema/inbox.ts';
import { type RunRow, runs } from '../schema/runs.ts';
import type { Db, Tx } from '../store.ts';

/** Up to this many runs, it is quicker to start from the person's runs than from the workspace's sessions. */
const FEW_RUNS = 3000;

export interface SessionFilter {
  workspaceId: string;
  personId: string;
  /** Each must be in the title. */
  words: string[];
  /** Only those that come after this one in the list. */
  olderThan?: Pick<SessionRow, 'id' | 'activeAt'>;
  limit: number;
}

/** SQLite folds the case of ASCII only, so other letters are tried in the three ways that people write a word. */
function titleHas(word: string): SQL | undefined {
  const lower = word.toLowerCase();
  const spellings = /^\p{ASCII}*$/u.test(word)
    ? [lower]
    : [word, lower, lower.replace(/^./u, (first) => first.toUpperCase()), word.toUpperCase()];
  return or(
    ...[...new Set(spellings)].map((spelling) => {
      const pattern = `%${spelling.replace(/[!%_]/g, '!$&')}%`;
      return sql`lower(${sessions.title}) like lower(${pattern}) escape '!'`;
    }),
  );
}

async function hasFewRuns(db: Db, personId: string): Promise<boolean> {
  const some = db.select({ at: runs.createdAt }).from(runs).where(eq(runs.personId, personId)).limit(FEW_RUNS);
  const [found] = await db.select({ total: count() }).from(some.as('some_runs'));
  return (found?.total ?? 0) < FEW_RUNS;
}

/** The sessions in which a person has asked something, the latest first. */
export async function listSessions(db: Db, filter: SessionFilter): Promise<SessionRow[]> {
  const { workspaceId, personId, olderThan: last } = filter;
  const asked = (...conditions: SQL[]) =>
    db
      .select({ sessionId: runs.sessionId })
      .from(runs)
      .where(and(sql`${runs.automationId} || '' is null`, ...conditions));
  // The concatenations keep a column from being chosen as the way into the table.
  const isTheirs = (await hasFewRuns(db, personId))
    ? inArray(sessions.id, asked(eq(runs.personId, personId), sql`${runs.workspaceId} || '' = ${workspaceId}`))
    : and(
        eq(sessions.workspaceId, workspaceId),
        exists(asked(eq(runs.sessionId, sessions.id), sql`${runs.personId} || '' = ${personId}`)),
      );
  const { activeAt, id } = sessions;
  const isOlder = last && or(lt(activeAt, last.activeAt), and(eq(activeAt, last.activeAt), lt(id, last.id)));
  return db
    .select()
    .from(sessions)
    .where(and(...filter.words.map(titleHas), isOlder, isTheirs))
    .orderBy(desc(activeAt), desc(id))
    .limit(filter.limit);
}

/** A session's latest runs, newest first, without delegates. */
export async function runsOfSession(db: Db, sessionId: string, limit: number, beforeMs?: number): Promise<RunRow[]> {
  const isBefore = beforeMs === undefined ? undefined : lt(runs.createdAt, beforeMs);
  return db
    .select()
    .from(runs)
    .where(and(eq(runs.sessionId, sessionId), isNull(runs.parentId), isBefore))
    .orderBy(desc(runs.createdAt))
    .limit(limit);
}

export async function setSessionShared(
  tx: Tx,
  sessionId: string,
  personId: string,
  isShared: boolean,
): Promise<number> {
  const changed = await tx
    .update(runs)
    .set({ isShared })
    .where(and(eq(runs.sessionId, sessionId), eq(runs.personId, personId), isNull(runs.parentId)))
    .returning({ id: runs.id });
  return changed.length;
}
