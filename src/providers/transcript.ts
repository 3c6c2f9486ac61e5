import type { AssistantEntry, Entry, StopReason, ToolCall, ToolResult } from '../core/ports/models.ts';

const INTERRUPTED = 'Interrupted: this call has no result, and may or may not have taken effect.';

/** Half of a surrogate pair makes a provider refuse the whole request. */
export const wellFormed = (text: string): string => text.replace(/\p{Surrogate}/gu, '\uFFFD');

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Providers take back only objects as a call's input. */
export const inputObject = (input: unknown): Record<string, unknown> => (isObject(input) ? input : {});

export function parseInput(json: string): unknown {
  try {
    return JSON.parse(json || '{}');
  } catch {
    return json;
  }
}

/** Of a reply that was cut off, the last call is taken as half written. A refused or disowned one runs nothing. */
export function usableCalls(calls: ToolCall[], stop: StopReason): ToolCall[] {
  if (stop === 'output_cap') return calls.slice(0, -1);
  return stop === 'done' || stop === 'tool_calls' || stop === 'paused' ? calls : [];
}

/** Servers disagree on the stop reason of a reply with calls, so the calls decide. */
export function assistantEntry(parts: Omit<AssistantEntry, 'role'>): AssistantEntry {
  const isFinished = parts.stop === 'done' || parts.stop === 'tool_calls';
  const stop = isFinished ? (parts.toolCalls.length > 0 ? 'tool_calls' : 'done') : parts.stop;
  return { role: 'assistant', ...parts, stop };
}

function resultsOf(calls: ToolCall[], following: Entry[]): ToolResult[] {
  const results = following.flatMap((entry) => (entry.role === 'tool' ? entry.results : []));
  return calls.map(({ id }) => {
    const result = results.find(({ callId }) => callId === id) ?? { callId: id, text: INTERRUPTED, isError: true };
    return { ...result, text: result.text.trim() ? wellFormed(result.text) : '(no output)' };
  });
}

/**
 * A transcript that every provider accepts: nothing empty, each call followed at once by its one result, and the
 * user first and last. Tidying a longer transcript gives the same beginning, which caches and signatures rely on.
 */
export function tidy(entries: Entry[], model: string): Entry[] {
  const tidied: Entry[] = [];
  for (const [index, entry] of entries.entries()) {
    if (entry.role === 'user' && entry.text.trim()) tidied.push({ role: 'user', text: wellFormed(entry.text) });
    if (entry.role !== 'assistant' || entry.stop === 'discarded') continue;
    if (!entry.text.trim() && entry.toolCalls.length === 0) continue;
    tidied.push(entry);
    if (entry.toolCalls.length === 0) continue;
    let end = index + 1;
    while (end < entries.length && entries[end]?.role !== 'assistant') end++;
    tidied.push({ role: 'tool', results: resultsOf(entry.toolCalls, entries.slice(index + 1, end)) });
  }
  if (tidied[0]?.role !== 'user') tidied.unshift({ role: 'user', text: '(no message)' });
  const last = tidied.at(-1);
  const isResumed = last?.role === 'assistant' && last.stop === 'paused' && last.raw.model === model;
  if (last?.role === 'assistant' && !isResumed) tidied.push({ role: 'user', text: '(no message)' });
  return tidied;
}
