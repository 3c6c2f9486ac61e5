import { type SQL, sql } from 'drizzle-orm';
import { bigint, customType, type PgBigInt53BuilderInitial } from 'drizzle-orm/pg-core';

// Only types that mean the same in SQLite and Postgres. Give defaults with `$default`, never in the database.

/** Counts, times in milliseconds, and money in micro-dollars. */
export const int = (name: string): PgBigInt53BuilderInitial<string> => bigint(name, { mode: 'number' });

export const flag = customType<{ data: boolean; driverData: number }>({
  dataType: () => 'integer',
  toDriver: Number,
  fromDriver: Boolean,
});

/** Text rather than `jsonb`, which would reorder keys and so break a prompt's cache. Type it with `$type`. */
export const json = customType<{ data: unknown; driverData: string | null }>({
  dataType: () => 'text',
  toDriver: (value) => (value === null || value === undefined ? null : JSON.stringify(value)),
  fromDriver: (text) => JSON.parse(text ?? 'null'),
});

export const bytes = customType<{ data: Uint8Array }>({ dataType: () => 'bytea' });

/** Keeps an index to the rows that have a value. Where few do, the others' writes need not touch it. */
export const isSet = ({ name }: { name: string }): SQL => sql.raw(`"${name}" is not null`);
