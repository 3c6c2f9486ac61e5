import { and, eq, inArray, sql } from 'drizzle-orm';
import { type PostRow, posts, runs } from '../schema/runs.ts';
import { type Db, prepared, type Tx } from '../store.ts';
import { placeholdersOf } from './prepared-writes.ts';

export const savePost: (tx: Tx, post: PostRow) => Promise<unknown> = prepared((tx: Tx) =>
  tx
    .insert(posts)
    .values(placeholdersOf(posts))
    .onConflictDoUpdate({
      target: [posts.runId, posts.slot],
      set: {
        messageId: sql`excluded.message_id`,
        isStream: sql`excluded.is_stream`,
        shows: sql`excluded.shows`,
        length: sql`excluded.length`,
        intendedAt: sql`excluded.intended_at`,
      },
    }),
);

export async function deletePost(tx: Tx, { runId, slot }: PostRow): Promise<void> {
  await tx.delete(posts).where(and(eq(posts.runId, runId), eq(posts.slot, slot)));
}

export async function unsealPost(tx: Tx, { runId, slot }: PostRow): Promise<void> {
  await tx
    .update(posts)
    .set({ shows: null })
    .where(and(eq(posts.runId, runId), eq(posts.slot, slot)));
}

export async function postsOf(db: Db, runId: string): Promise<PostRow[]> {
  return db.select().from(posts).where(eq(posts.runId, runId));
}

/** Those of `messageIds` that no run of the session has on record. */
export async function unrecorded(db: Db, sessionId: string, messageIds: string[]): Promise<string[]> {
  const known = await db
    .select({ id: posts.messageId })
    .from(runs)
    .innerJoin(posts, eq(posts.runId, runs.id))
    .where(and(eq(runs.sessionId, sessionId), inArray(posts.messageId, messageIds)));
  return messageIds.filter((id) => !known.some((post) => post.id === id));
}
