import { insertApproval } from '../../../src/store/queries/approvals.ts';
import type { Row } from '../every-operation.ts';

// Whoever has Ada's role may answer, since it is her run that waits.
export const rows: Record<string, Row> = {
  approval: ['anyone', '$approval', 'order_timber'],
  approve: ['anyone', '$approval', 'Approved order_timber'],
  deny: ['anyone', '$approval', 'Denied order_timber'],
};

export async function furnish({ core, crewcall }) {
  const waiting = (await crewcall.runs()).find((run) => run.status === 'waiting');
  const call = { agentName: 'Estimator', toolName: 'order_timber', input: { planks: 40 } };
  const place = { id: 'ap_1', workspaceId: 'default', rootId: waiting.id };
  await core.store.write((tx) =>
    insertApproval(tx, { ...place, ...call, state: 'open', expiresAt: Date.now() + 3_600_000 }),
  );
  return { approval: place.id };
}
