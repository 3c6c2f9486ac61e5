import { agents } from '../schema/roster.ts';
import { upsertInto } from './upsert.ts';

export type AgentRow = typeof agents.$inferSelect;

export const saveAgent = upsertInto(agents, [agents.id]);
