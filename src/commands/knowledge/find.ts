import { z } from 'zod';
import { includesPerson } from '../../core/access/audience.ts';
import type { KnowledgeFolder } from '../../store/schema/knowledge.ts';
import { canEdit } from '../agents/find.ts';
import type { Call } from '../operation.ts';

export const folderSchema = z.string().trim().min(1).describe("A folder's name.");

/** By name. A command's answer is private, so only who asks matters; an editor could change any audience. */
export const visibleFolders = (call: Call): KnowledgeFolder[] =>
  [...call.workspace.folders.values()]
    .filter(({ audience }) => canEdit(call) || includesPerson(audience, call.actor))
    .sort((a, b) => a.name.localeCompare(b.name));

export const folderNames = (call: Call): string[] => visibleFolders(call).map(({ name }) => name);
