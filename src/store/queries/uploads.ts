import { and, eq, gt, inArray, lt, sum } from 'drizzle-orm';
import { type UploadRow, uploads } from '../schema/auth.ts';
import { blobChunks } from '../schema/files.ts';
import type { Db, Tx } from '../store.ts';

export async function insertUpload(tx: Tx, row: UploadRow): Promise<void> {
  await tx.insert(uploads).values(row);
}

export async function findUpload(db: Db, kind: UploadRow['kind'], id: string): Promise<UploadRow | undefined> {
  const isWanted = and(eq(uploads.id, id), eq(uploads.kind, kind));
  return (await db.select().from(uploads).where(isWanted))[0];
}

export async function bytesUploadedSince(db: Db, personId: string, sinceMs: number): Promise<number> {
  const isCounted = and(eq(uploads.personId, personId), gt(uploads.createdAt, sinceMs));
  return Number(
    (
      await db
        .select({ total: sum(uploads.sizeBytes) })
        .from(uploads)
        .where(isCounted)
    )[0]?.total ?? 0,
  );
}

export async function forgetUploadedFiles(tx: Tx, beforeMs: number): Promise<void> {
  const isOld = and(eq(uploads.kind, 'file'), lt(uploads.createdAt, beforeMs));
  const blobIds = tx.select({ id: uploads.blobId }).from(uploads).where(isOld);
  await tx.delete(blobChunks).where(inArray(blobChunks.blobId, blobIds));
  await tx.delete(uploads).where(isOld);
}
