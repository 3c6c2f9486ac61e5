import { getTableColumns, type Placeholder, type SQL, sql } from 'drizzle-orm';
import type { PgTable } from 'drizzle-orm/pg-core';
import { prepared, type Tx } from '../store.ts';

/** A placeholder for each column, under the column's own name. */
export function placeholdersOf<Table extends PgTable>(table: Table): Record<keyof Table['$inferSelect'], Placeholder> {
  const entries = Object.keys(getTableColumns(table)).map((name) => [name, sql.placeholder(name)]);
  return Object.fromEntries(entries);
}

export function preparedInsert<Table extends PgTable>(
  table: Table,
): (tx: Tx, row: Table['$inferSelect']) => Promise<unknown> {
  return prepared((tx: Tx) => tx.insert<PgTable>(table).values(placeholdersOf(table)));
}

/** Updates the row that `where` picks by its key's placeholders. Each set of changed columns is prepared once. */
export function preparedUpdate<Table extends PgTable, Key extends keyof Table['$inferSelect']>(
  table: Table,
  where: SQL | undefined,
): (tx: Tx, key: Pick<Table['$inferSelect'], Key>, changes: Partial<Table['$inferSelect']>) => Promise<unknown> {
  const queries = new Map<string, (tx: Tx, values: Record<string, unknown>) => Promise<unknown>>();
  return (tx, key, changes) => {
    const columns = Object.keys(changes);
    let query = queries.get(columns.join());
    if (!query) {
      const set = Object.fromEntries(columns.map((name) => [name, sql.placeholder(`new ${name}`)]));
      query = prepared((handle: Tx) => handle.update<PgTable>(table).set(set).where(where));
      queries.set(columns.join(), query);
    }
    const values: Record<string, unknown> = { ...key };
    for (const [name, value] of Object.entries(changes)) values[`new ${name}`] = value;
    return query(tx, values);
  };
}
