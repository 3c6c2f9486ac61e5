import { subtle } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { findChunk, insertChunk } from '../../store/queries/files.ts';
import type { Store } from '../../store/store.ts';

// Bytes live in the database, so that a backup or a second process needs nothing more.

/** SQLite holds the event loop for as long as one read or write takes. */
const CHUNK_BYTES = 1_000_000;

/** Returns the blob's id. Storing the same bytes for the same file again, as after a crash, adds nothing. */
export async function putBlob(
  store: Store,
  file: { id: string; workspaceId: string },
  content: Uint8Array,
): Promise<string> {
  const digest = Buffer.from(await subtle.digest('SHA-256', content as Uint8Array<ArrayBuffer>));
  const blobId = `${file.id}/${digest.toString('hex', 0, 12)}`;
  const count = Math.max(1, Math.ceil(content.length / CHUNK_BYTES));
  for (let position = 0; position < count; position++) {
    const bytes = Buffer.from(content.subarray(position * CHUNK_BYTES, (position + 1) * CHUNK_BYTES));
    const chunk = { blobId, position, workspaceId: file.workspaceId, bytes, isLast: position === count - 1 };
    await store.write((tx) => insertChunk(tx, chunk));
  }
  return blobId;
}

export async function getBlob(store: Store, blobId: string): Promise<Buffer | undefined> {
  const parts: Uint8Array[] = [];
  for (;;) {
    const chunk = await findChunk(store.db, blobId, parts.length);
    if (!chunk) return undefined;
    parts.push(chunk.bytes);
    if (chunk.isLast) return Buffer.concat(parts);
    await nextTurn();
  }
}
