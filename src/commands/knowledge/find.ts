import { z } from 'zod';
import type { KnowledgeFolder } from '../../store/schema/knowledge.ts';
import { mayRead } from '../agents/find.ts';
import type { Call } from '../operation.ts';

export const folderSchema = z.string().trim().min(1).describe("A folder's name.");

/** By name. */
export const visibleFolders = (call: Call): KnowledgeFolder[] =>
  [...call.workspace.folders.values()]
    .filter((folder) => mayRead(call, folder))
    .sort((a, b) => a.name.localeCompare(b.name));

export const folderNames = (call: Call): string[] => visibleFolders(call).map(({ name }) => name);
