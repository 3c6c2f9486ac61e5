import { and, eq, lte, sql } from 'drizzle-orm';
import { processes } from '../schema/runs.ts';
import { type Db, prepared, type Tx } from '../store.ts';
import { placeholdersOf } from './prepared-writes.ts';

export type ProcessRow = typeof processes.$inferSelect;

export const saveHeartbeat: (tx: Tx, row: ProcessRow) => Promise<unknown> = prepared((tx: Tx) =>
  tx
    .insert(processes)
    .values(placeholdersOf(processes))
    .onConflictDoUpdate({ target: processes.id, set: { seenAt: sql`excluded.seen_at` } }),
);

const selectAll = prepared((db: Db) => db.select().from(processes));

export const allProcesses = (db: Db): Promise<ProcessRow[]> => selectAll(db, {});

/** False when it has shown a sign of life after `seenAt`. */
export async function deleteProcess(tx: Tx, { id, seenAt }: ProcessRow): Promise<boolean> {
  const deleted = await tx
    .delete(processes)
    .where(and(eq(processes.id, id), lte(processes.seenAt, seenAt)))
    .returning({ id: processes.id });
  return deleted.length > 0;
}
