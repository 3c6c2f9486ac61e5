import { randomBytes } from 'node:crypto';
import type { Core } from '../../core/core.ts';
import { CrewcallError, TooFrequent, TooLarge } from '../../core/errors.ts';
import { getBlob, putBlob } from '../../core/files/blobs.ts';
import type { Address, FileRef } from '../../core/ports/inbound.ts';
import { accountsOf } from '../../store/queries/people.ts';
import { bytesUploadedSince, findUpload, forgetUploadedFiles, insertUpload } from '../../store/queries/uploads.ts';
import type { UploadRow } from '../../store/schema/auth.ts';
import { assertMeets, type Call, meets } from '../operation.ts';
import { siteUrlOf } from './credentials.ts';

export const AVATAR_BYTES = 2_000_000;

/** A run keeps its own copy of what it has read. */
const KEEP_FILES_MS = 7 * 86_400_000;
const HOUR_MS = 3_600_000;
/** What every chat platform shows. Not SVG, which can hold scripts. */
const AVATAR_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif']);

async function keep({ core, workspace, actor }: Call, kind: UploadRow['kind'], bytes: Uint8Array): Promise<string> {
  // As much as two full messages hold, so that one person's runaway script does not fill the disk.
  const hourlyBytes = 2 * core.limits.filesPerMessage * core.limits.fileBytes;
  if ((await bytesUploadedSince(core.store.db, actor.id, Date.now() - HOUR_MS)) + bytes.length > hourlyBytes) {
    throw new TooFrequent(`You have reached the limit of ${hourlyBytes / 1_000_000} MB of uploads an hour. Try later.`);
  }
  const place = { id: `u_${randomBytes(16).toString('hex')}`, workspaceId: workspace.id };
  const content = { blobId: await putBlob(core.store, place, bytes), sizeBytes: bytes.length };
  await core.store.write(async (tx) => {
    await forgetUploadedFiles(tx, Date.now() - KEEP_FILES_MS);
    await insertUpload(tx, { ...place, ...content, kind, personId: actor.id, createdAt: Date.now() });
  });
  return place.id;
}

export function assertMayUpload(call: Call): void {
  if (!meets(call, 'runs write') && !meets(call, 'agents write')) assertMeets(call, 'chat');
}

/** Keeps a file for its uploader alone. What is returned goes in the `files` of a request or an operation. */
export async function uploadFile(call: Call, name: string, bytes: Uint8Array): Promise<FileRef> {
  assertMayUpload(call);
  const { fileBytes } = call.core.limits;
  if (bytes.length > fileBytes) {
    throw new TooLarge(`${name} is larger than the limit of ${fileBytes / 1_000_000} MB.`);
  }
  return { name, source: await keep(call, 'file', bytes), size: bytes.length };
}

/** Undefined unless the person at this web address uploaded it. */
export async function ownUpload({ store }: Core, address: Address, file: FileRef): Promise<UploadRow | undefined> {
  const upload = await findUpload(store.db, 'file', file.source);
  if (upload?.workspaceId !== address.installation) return undefined;
  const accounts = await accountsOf(store.db, address.installation, address.user);
  return accounts.some(({ id }) => id === upload.personId) ? upload : undefined;
}

async function imageTypeOf(bytes: Uint8Array): Promise<string | undefined> {
  const { fileTypeFromBuffer } = await import('file-type');
  const type = (await fileTypeFromBuffer(bytes))?.mime;
  return type && AVATAR_TYPES.has(type) ? type : undefined;
}

/** The address is for an agent's `avatar`. Chat platforms fetch it without signing in, so it cannot be guessed. */
export async function uploadAvatar(call: Call, bytes: Uint8Array): Promise<{ url: string }> {
  assertMeets(call, 'agents write');
  if (!(await imageTypeOf(bytes))) {
    throw new CrewcallError('INVALID_INPUT', 'An avatar is a PNG, JPEG or GIF image.', { field: 'avatar' });
  }
  return { url: `${await siteUrlOf(call.core)}/avatars/${await keep(call, 'avatar', bytes)}` };
}

export async function readAvatar(
  { store }: Core,
  id: string,
): Promise<{ type: string; bytes: Uint8Array } | undefined> {
  const upload = await findUpload(store.db, 'avatar', id);
  const bytes = upload && (await getBlob(store, upload.blobId));
  const type = bytes && (await imageTypeOf(bytes));
  return type ? { type, bytes } : undefined;
}
