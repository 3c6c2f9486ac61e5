import { and, eq, gt } from 'drizzle-orm';
import { type ApprovalRow, approvals } from '../schema/approvals.ts';
import type { Db, Tx } from '../store.ts';

export async function insertApproval(tx: Tx, approval: ApprovalRow): Promise<void> {
  await tx.insert(approvals).values(approval);
}

export async function findApproval(db: Db, workspaceId: string, id: string): Promise<ApprovalRow | undefined> {
  const [approval] = await db
    .select()
    .from(approvals)
    .where(and(eq(approvals.workspaceId, workspaceId), eq(approvals.id, id)));
  return approval;
}

export async function isApprovedForRun(db: Db, rootId: string, toolName: string): Promise<boolean> {
  const found = await db
    .select({ id: approvals.id })
    .from(approvals)
    .where(
      and(eq(approvals.rootId, rootId), eq(approvals.toolName, toolName), eq(approvals.state, 'approved_for_run')),
    );
  return found.length > 0;
}

/** False when it has been answered already, or has expired. */
export async function answerApproval(tx: Tx, id: string, state: ApprovalRow['state']): Promise<boolean> {
  const answered = await tx
    .update(approvals)
    .set({ state })
    .where(and(eq(approvals.id, id), eq(approvals.state, 'open'), gt(approvals.expiresAt, Date.now())))
    .returning({ id: approvals.id });
  return answered.length > 0;
}

/** Closes the run's other open requests for the same tool, so that nobody can deny a call that has been made. */
export async function approveOthersLike(tx: Tx, { rootId, toolName }: ApprovalRow): Promise<void> {
  await tx
    .update(approvals)
    .set({ state: 'approved' })
    .where(and(eq(approvals.rootId, rootId), eq(approvals.toolName, toolName), eq(approvals.state, 'open')));
}
