import { LRUCache } from 'lru-cache';
import type { ToolSpec } from '../ports/models.ts';
import { fingerprint } from '../util/ids.ts';
import { tokenBound } from './model-call.ts';
import type { Prompt } from './setup.ts';

export interface SharedPrompt {
  id: string;
  workspaceId: string;
  prompt: Prompt;
}

/** By system text. Sized by their JSON, since an agent may have a thousand tools. */
const recent = new LRUCache<string, SharedPrompt>({ maxSize: 4_000_000 });

const isSameTool = (a: ToolSpec, b: ToolSpec | undefined): boolean =>
  a.name === b?.name && a.description === b.description && a.inputSchema === b.inputSchema;

const areSameTools = (a: ToolSpec[] = [], b: ToolSpec[] = []): boolean =>
  a.length === b.length && a.every((tool, index) => isSameTool(tool, b[index]));

/** Most turns have the prompt of an earlier one. They share its object, which is then serialised and held only once. */
export function sharePrompt(workspaceId: string, prompt: Prompt): SharedPrompt {
  const known = recent.get(prompt.system);
  const isKnown =
    known?.workspaceId === workspaceId &&
    areSameTools(known.prompt.tools, prompt.tools) &&
    areSameTools(known.prompt.onDemand, prompt.onDemand);
  if (isKnown) return known;
  const json = JSON.stringify([workspaceId, prompt]);
  const shared = { id: fingerprint(json), workspaceId, prompt };
  recent.set(prompt.system, shared, { size: json.length });
  return shared;
}

const sentBytes = new WeakMap<Prompt, number>();

/** Counted once for each prompt, however many runs share it. */
export function sentBytesOf(prompt: Prompt): number {
  const bytes = sentBytes.get(prompt) ?? tokenBound({ system: prompt.system, tools: prompt.tools });
  sentBytes.set(prompt, bytes);
  return bytes;
}
