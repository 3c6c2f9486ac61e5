import { getTableColumns, sql } from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import { prepared, type Tx } from '../store.ts';

/** Saves a whole row, new or not. Prepared, since thousands may be saved while the database's one writer waits. */
export function upsertInto<Table extends PgTable>(
  table: Table,
  key: PgColumn[],
): (tx: Tx, row: Table['$inferSelect']) => Promise<unknown> {
  const columns = Object.entries(getTableColumns<PgTable>(table));
  const values = Object.fromEntries(columns.map(([field]) => [field, sql.placeholder(field)]));
  const set = Object.fromEntries(columns.map(([field, { name }]) => [field, sql`excluded.${sql.identifier(name)}`]));
  return prepared((tx: Tx) => tx.insert<PgTable>(table).values(values).onConflictDoUpdate({ target: key, set }));
}
