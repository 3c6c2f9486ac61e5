import {
  and,
  asc,
  count,
  desc,
  eq,
  getTableColumns,
  gt,
  gte,
  inArray,
  isNotNull,
  isNull,
  lt,
  lte,
  ne,
  notInArray,
  or,
  type SQL,
  sql,
} from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import type { Db, Tx } from '../store.ts';

// The queries that better-auth asks for, on any of its tables.

export type AuthRecord = Record<string, unknown>;

export interface Condition {
  field: string;
  operator: string;
  value: unknown;
  connector: 'AND' | 'OR';
}

export interface Selection {
  table: PgTable;
  where?: Condition[];
}

const COMPARISONS: Record<string, (column: PgColumn, value: never) => SQL> = {
  eq: (column, value) => (value === null ? isNull(column) : eq(column, value)),
  ne: (column, value) => (value === null ? isNotNull(column) : ne(column, value)),
  lt,
  lte,
  gt,
  gte,
  in: inArray,
  not_in: notInArray,
};

function columnOf(table: PgTable, field: string): PgColumn {
  const column = getTableColumns(table)[field];
  if (!column) throw new Error(`A sign-in table has no field "${field}".`);
  return column;
}

function matching({ table, where = [] }: Selection): SQL | undefined {
  const joinedBy = (wanted: Condition['connector']): SQL[] =>
    where
      .filter(({ connector }) => connector === wanted)
      .map(({ field, operator, value }) => {
        const compare = COMPARISONS[operator];
        if (!compare) throw new Error(`Sign-in records cannot be searched with "${operator}".`);
        return compare(columnOf(table, field), value as never);
      });
  return and(...joinedBy('AND'), or(...joinedBy('OR')));
}

/** The condition is tested again on the row itself, so that of two writers who pick the same row, one gets it. */
function firstMatching(tx: Tx, selection: Selection): SQL | undefined {
  const id = columnOf(selection.table, 'id');
  const first = tx.select({ id }).from(selection.table).where(matching(selection)).limit(1);
  return and(inArray(id, first), matching(selection));
}

export async function insertRecord(tx: Tx, table: PgTable, record: AuthRecord): Promise<AuthRecord | undefined> {
  return (await tx.insert(table).values(record).returning())[0];
}

export async function findRecords(
  db: Db,
  selection: Selection,
  { limit, offset = 0, sortBy }: { limit: number; offset?: number; sortBy?: { field: string; direction: string } },
): Promise<AuthRecord[]> {
  const order = sortBy ? [(sortBy.direction === 'desc' ? desc : asc)(columnOf(selection.table, sortBy.field))] : [];
  return db
    .select()
    .from(selection.table)
    .where(matching(selection))
    .orderBy(...order)
    .limit(limit)
    .offset(offset);
}

export async function countRecords(db: Db, selection: Selection): Promise<number> {
  return (await db.select({ total: count() }).from(selection.table).where(matching(selection)))[0]?.total ?? 0;
}

export async function updateRecords(tx: Tx, selection: Selection, changes: AuthRecord): Promise<AuthRecord[]> {
  return tx.update(selection.table).set(changes).where(matching(selection)).returning();
}

export async function deleteRecords(tx: Tx, selection: Selection): Promise<AuthRecord[]> {
  return tx.delete(selection.table).where(matching(selection)).returning();
}

export async function takeRecord(tx: Tx, selection: Selection): Promise<AuthRecord | undefined> {
  return (await tx.delete(selection.table).where(firstMatching(tx, selection)).returning())[0];
}

export async function incrementRecord(
  tx: Tx,
  selection: Selection,
  amounts: Record<string, number>,
  changes: AuthRecord = {},
): Promise<AuthRecord | undefined> {
  const { table } = selection;
  const sums = Object.entries(amounts).map(([field, amount]) => [field, sql`${columnOf(table, field)} + ${amount}`]);
  const update = tx.update(table).set({ ...changes, ...Object.fromEntries(sums) });
  return (await update.where(firstMatching(tx, selection)).returning())[0];
}
