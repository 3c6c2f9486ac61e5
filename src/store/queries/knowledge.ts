import { and, desc, eq, getTableColumns, gte, inArray, max, sql } from 'drizzle-orm';
import type { PgTable } from 'drizzle-orm/pg-core';
import {
  knowledgeDocuments as documents,
  knowledgeFolders as folders,
  type KnowledgeFolder,
  knowledgePassages as passages,
  knowledgeSources as sources,
} from '../schema/knowledge.ts';
import { type Db, prepared, type Tx } from '../store.ts';
import { upsertInto } from './upsert.ts';

/** Few enough for both engines' limits on the values in one statement. */
const ROWS_PER_STATEMENT = 250;

export type DocumentRow = typeof documents.$inferSelect;
export type DocumentSummary = Omit<DocumentRow, 'bytes' | 'workspaceId'>;
export type PassageRow = typeof passages.$inferSelect;
export type SourceRow = typeof sources.$inferSelect;

const { id, folderId, name, foldedName, digest, sizeBytes, addedAt } = documents;
const summary = { id, folderId, name, foldedName, digest, sizeBytes, addedAt, passages: documents.passages };

/** SQLite's search index is written out after each statement, so one row at a time would be many times slower. */
function* batchesOf<Item>(items: Item[]): Generator<Item[]> {
  for (let start = 0; start < items.length; start += ROWS_PER_STATEMENT)
    yield items.slice(start, start + ROWS_PER_STATEMENT);
}

export async function foldersOf(db: Db, workspaceId: string): Promise<KnowledgeFolder[]> {
  return db.select().from(folders).where(eq(folders.workspaceId, workspaceId));
}

export const saveFolder = upsertInto(folders, [folders.id]);

/** Erase its documents first. */
export async function eraseFolder(tx: Tx, folder: string): Promise<void> {
  await tx.delete(folders).where(eq(folders.id, folder));
}

/** Newest first. */
export async function documentsIn(
  db: Db,
  folder: string,
  window?: { offset: number; limit: number },
): Promise<DocumentSummary[]> {
  const all = db.select(summary).from(documents).where(eq(folderId, folder)).orderBy(desc(addedAt), foldedName);
  return window ? all.limit(window.limit).offset(window.offset) : all;
}

export async function findDocument(db: Db, folder: string, folded: string): Promise<DocumentSummary | undefined> {
  return (
    await db
      .select(summary)
      .from(documents)
      .where(and(eq(folderId, folder), eq(foldedName, folded)))
  )[0];
}

const selectBytes = prepared((db: Db) =>
  db
    .select({ bytes: documents.bytes })
    .from(documents)
    .where(eq(id, sql.placeholder('id'))),
);

export const bytesOfDocument = async (db: Db, documentId: string): Promise<Uint8Array | undefined> =>
  (await selectBytes(db, { id: documentId }))[0]?.bytes;

export const saveDocument = upsertInto(documents, [id]);

/** Building a statement this long takes as much time as running it, so it is built once. */
const insertFullBatch = prepared((tx: Tx) => {
  const fields = Object.keys(getTableColumns(passages));
  const rowAt = (index: number) =>
    Object.fromEntries(fields.map((field) => [field, sql.placeholder(`${field}${index}`)]));
  return tx.insert<PgTable>(passages).values(Array.from({ length: ROWS_PER_STATEMENT }, (_, index) => rowAt(index)));
});

const numberedFields = (row: PassageRow, index: number): [string, unknown][] =>
  Object.entries(row).map(([field, value]) => [`${field}${index}`, value]);

export async function insertPassages(tx: Tx, rows: Omit<PassageRow, 'serial'>[]): Promise<void> {
  const [last] = await tx.select({ serial: max(passages.serial) }).from(passages);
  let serial = last?.serial ?? 0;
  for (const batch of batchesOf(rows.map((row) => ({ ...row, serial: ++serial })))) {
    if (batch.length < ROWS_PER_STATEMENT) await tx.insert(passages).values(batch);
    else await insertFullBatch(tx, Object.fromEntries(batch.flatMap(numberedFields)));
  }
}

export async function eraseDocuments(tx: Tx, ids: string[]): Promise<void> {
  for (const batch of batchesOf(ids)) {
    await tx.delete(passages).where(inArray(passages.documentId, batch));
    await tx.delete(documents).where(inArray(id, batch));
  }
}

export async function passagesOf(
  db: Db,
  documentId: string,
  from: number,
  limit: number,
): Promise<Pick<PassageRow, 'place' | 'text'>[]> {
  return db
    .select({ place: passages.place, text: passages.text })
    .from(passages)
    .where(and(eq(passages.documentId, documentId), gte(passages.position, from)))
    .orderBy(passages.position)
    .limit(limit);
}

export async function saveSources(tx: Tx, rows: SourceRow[]): Promise<void> {
  if (rows.length > 0) await tx.insert(sources).values(rows).onConflictDoNothing();
}

export async function sourceRowsOf(db: Db, runId: string): Promise<SourceRow[]> {
  return db.select().from(sources).where(eq(sources.runId, runId));
}
