import { index, pgTable, text, uniqueIndex } from 'drizzle-orm/pg-core';
import type { Audience } from '../../core/access/audience.ts';
import type { AgentDefinition } from '../../core/agents/definition.ts';
import { flag, int, json } from './columns.ts';

export const agents = pgTable(
  'agents',
  {
    id: text('id').primaryKey(),
    workspaceId: text('workspace_id').notNull(),
    definition: json('definition').$type<AgentDefinition>().notNull(),
    version: int('version').notNull(),
    updatedAt: int('updated_at').notNull(),
    updatedBy: text('updated_by').notNull(),
    updatedByAi: flag('updated_by_ai').notNull(),
    archivedAt: int('archived_at'),
  },
  (table) => [index('agents_by_workspace').on(table.workspaceId)],
);

export const skills = pgTable(
  'skills',
  {
    id: text('id').primaryKey(),
    workspaceId: text('workspace_id').notNull(),
    name: text('name').notNull(),
    description: text('description').notNull(),
    category: text('category').notNull(),
    version: int('version').notNull(),
    audience: json('audience').$type<Audience>().notNull(),
    active: flag('active').notNull(),
    updatedAt: int('updated_at').notNull(),
  },
  (table) => [uniqueIndex('skills_by_name').on(table.workspaceId, table.name)],
);
