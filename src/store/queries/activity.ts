import { desc, eq } from 'drizzle-orm';
import { activity } from '../schema/workspaces.ts';
import type { Db, Tx } from '../store.ts';

export type ActivityRow = typeof activity.$inferSelect;

export async function insertActivity(tx: Tx, row: ActivityRow): Promise<void> {
  await tx.insert(activity).values(row);
}

export async function latestActivity(db: Db, workspaceId: string, limit: number): Promise<ActivityRow[]> {
  return db
    .select()
    .from(activity)
    .where(eq(activity.workspaceId, workspaceId))
    .orderBy(desc(activity.at), desc(activity.id))
    .limit(limit);
}
