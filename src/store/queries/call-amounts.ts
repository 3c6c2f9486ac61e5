import { and, eq, gte, lt } from 'drizzle-orm';
import { type CallAmountRow, callAmounts } from '../schema/call-amounts.ts';
import type { Db, Tx } from '../store.ts';

type Payer = Pick<CallAmountRow, 'workspaceId' | 'personId'>;

const isOf = ({ workspaceId, personId }: Payer) =>
  and(eq(callAmounts.workspaceId, workspaceId), eq(callAmounts.personId, personId));

export async function amountsSince(db: Db, payer: Payer, sinceMs: number): Promise<CallAmountRow[]> {
  return db
    .select()
    .from(callAmounts)
    .where(and(isOf(payer), gte(callAmounts.at, sinceMs)));
}

export async function addAmounts(tx: Tx, rows: CallAmountRow[]): Promise<void> {
  for (const row of rows) await tx.insert(callAmounts).values(row).onConflictDoNothing();
}

export async function dropAmountsBefore(tx: Tx, workspaceId: string, beforeMs: number): Promise<void> {
  await tx.delete(callAmounts).where(and(eq(callAmounts.workspaceId, workspaceId), lt(callAmounts.at, beforeMs)));
}
