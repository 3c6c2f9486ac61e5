import { index, pgTable, text, uniqueIndex } from 'drizzle-orm/pg-core';
import { date } from './auth-columns.ts';
import { flag, int } from './columns.ts';

/** A personal token, or a sign-in link that has yet to be used. Only a hash of the secret is kept. */
export const credentials = pgTable(
  'credentials',
  {
    id: text('id').primaryKey(),
    kind: text('kind').$type<'token' | 'link'>().notNull(),
    hash: text('hash').notNull(),
    workspaceId: text('workspace_id').notNull(),
    accountId: text('account_id').notNull(),
    name: text('name').notNull(),
    createdAt: int('created_at').notNull(),
    expiresAt: int('expires_at'),
    usedAt: int('used_at'),
  },
  (table) => [uniqueIndex('credentials_by_hash').on(table.hash)],
);

export type CredentialRow = typeof credentials.$inferSelect;

/** What the web holds for people, as a chat platform would: the files they attach, and agents' avatars. */
export const uploads = pgTable(
  'uploads',
  {
    id: text('id').primaryKey(),
    kind: text('kind').$type<'file' | 'avatar'>().notNull(),
    workspaceId: text('workspace_id').notNull(),
    personId: text('person_id').notNull(),
    blobId: text('blob_id').notNull(),
    sizeBytes: int('size_bytes').notNull(),
    createdAt: int('created_at').notNull(),
  },
  (table) => [index('uploads_by_time').on(table.kind, table.createdAt)],
);

export type UploadRow = typeof uploads.$inferSelect;

// The tables below are better-auth's, which names their fields.

const record = () => ({
  id: text('id').primaryKey(),
  createdAt: date('created_at').notNull(),
  updatedAt: date('updated_at').notNull(),
});

/** One for each account that has signed in. It holds no rights: those are read from `people` on every request. */
export const authUsers = pgTable('auth_users', {
  ...record(),
  name: text('name').notNull(),
  email: text('email').notNull(),
  emailVerified: flag('email_verified').notNull(),
  image: text('image'),
  workspaceId: text('workspace_id').notNull(),
  accountId: text('account_id').notNull(),
});

export const authSessions = pgTable(
  'auth_sessions',
  {
    ...record(),
    userId: text('user_id').notNull(),
    token: text('token').notNull(),
    expiresAt: date('expires_at').notNull(),
    ipAddress: text('ip_address'),
    userAgent: text('user_agent'),
  },
  (table) => [uniqueIndex('auth_sessions_by_token').on(table.token)],
);

export const authVerifications = pgTable(
  'auth_verifications',
  {
    ...record(),
    identifier: text('identifier').notNull(),
    value: text('value').notNull(),
    expiresAt: date('expires_at').notNull(),
  },
  (table) => [index('auth_verifications_by_identifier').on(table.identifier)],
);
