import { agents } from '../schema/roster.ts';
import type { Tx } from '../store.ts';

export type AgentRow = typeof agents.$inferSelect;

export async function saveAgent(tx: Tx, { id, workspaceId, ...changing }: AgentRow): Promise<void> {
  await tx
    .insert(agents)
    .values({ id, workspaceId, ...changing })
    .onConflictDoUpdate({ target: agents.id, set: changing });
}
