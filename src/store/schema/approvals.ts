import { index, pgTable, text } from 'drizzle-orm/pg-core';
import { int, json } from './columns.ts';

/** A tool call that waits for its asker's word. `approved_for_run` covers the tool's later calls in the run too. */
export const approvals = pgTable(
  'approvals',
  {
    id: text('id').primaryKey(),
    workspaceId: text('workspace_id').notNull(),
    rootId: text('root_id').notNull(),
    agentName: text('agent_name').notNull(),
    toolName: text('tool_name').notNull(),
    input: json('input').notNull(),
    state: text('state').$type<'open' | 'approved' | 'approved_for_run' | 'denied'>().notNull(),
    expiresAt: int('expires_at').notNull(),
  },
  (table) => [index('approvals_by_run').on(table.rootId)],
);

export type ApprovalRow = typeof approvals.$inferSelect;
