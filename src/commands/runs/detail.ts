import type { RunStatus } from '../../core/engine/events.ts';
import { loadView } from '../../core/engine/load-view.ts';
import { readStoredFile } from '../../core/engine/stored-files.ts';
import type { ToolResult, Usage } from '../../core/ports/models.ts';
import { totalMicros } from '../../core/spend/cost.ts';
import { CrewcallError } from '../../core/util/errors.ts';
import { toUsd } from '../../core/util/money.ts';
import { ledgerOf } from '../../store/queries/ledger.ts';
import { allProcesses } from '../../store/queries/processes.ts';
import { toolCallsOf, transcriptOf } from '../../store/queries/run-log.ts';
import { delegatesOf } from '../../store/queries/runs.ts';
import type { LedgerRow, RunRow } from '../../store/schema/runs.ts';
import type { Db } from '../../store/store.ts';
import { assertMeets, type Call, meets } from '../operation.ts';
import { visibleRun, wasContinued } from './reading.ts';
import { isAsker, type ShownRun, shownRun } from './shown.ts';

export interface ToolCallDetail {
  /** The run, or the delegate, that made the call. */
  runId: string;
  callId: string;
  name: string;
  input: unknown;
  /** Null until there is one. */
  result: { text: string; isError: boolean } | null;
}

export interface DelegateDetail {
  id: string;
  parentId: string | null;
  agent: string | null;
  model: string | null;
  status: RunStatus;
  costUsd: number;
  tokens: Usage;
}

export interface RunDetail extends ShownRun {
  tier: number | null;
  /** Time spent working, without the waits. */
  workedMs: number;
  leftUsd: number;
  tokens: Usage;
  modelCalls: number;
  /** When the process that has the run last showed that it lives; null while none has it. */
  heartbeatAt: string | null;
  /** Its limit stopped it, and another run carries on its work. */
  isContinued: boolean;
  delegates: DelegateDetail[];
  /** For the asker alone, since tools work with the asker's rights. */
  toolCalls: ToolCallDetail[] | null;
}

/** The run, if the caller may see it. Someone who may chat but not read runs still sees their own turns. */
export async function runFor(call: Call, id: string): ReturnType<typeof visibleRun> {
  if (!meets(call, 'chat')) assertMeets(call, 'runs read');
  const found = await visibleRun(call, id);
  if (found.run.kind !== 'chat' || !isAsker(call, found.run)) assertMeets(call, 'runs read');
  return found;
}

export async function readableRun(call: Call, id: string): Promise<RunRow> {
  const { run, sight } = await runFor(call, id);
  if (sight === 'content') return run;
  throw new CrewcallError('FORBIDDEN', "Admins see a run's status and cost, not its content.");
}

function tokensOf(lines: LedgerRow[]): Usage {
  const sum = (kind: keyof Usage): number => lines.reduce((total, { usage }) => total + (usage?.[kind] ?? 0), 0);
  return { input: sum('input'), cacheRead: sum('cacheRead'), cacheWrite: sum('cacheWrite'), output: sum('output') };
}

async function descendantsOf(db: Db, parentId: string): Promise<RunRow[]> {
  const children = (await delegatesOf(db, parentId)).sort((a, b) => a.createdAt - b.createdAt);
  return (await Promise.all(children.map(async (child) => [child, ...(await descendantsOf(db, child.id))]))).flat();
}

async function callsOf(db: Db, runId: string): Promise<ToolCallDetail[]> {
  // The step in progress is read first: its results may move into the transcript in between.
  const results = new Map<string, Omit<ToolResult, 'callId'> | null>(
    (await toolCallsOf(db, runId)).map(({ callId, result }) => [callId, result]),
  );
  const entries = (await transcriptOf(db, runId)).map(({ entry }) => entry);
  for (const result of entries.flatMap((entry) => (entry.role === 'tool' ? entry.results : []))) {
    results.set(result.callId, result);
  }
  return entries
    .flatMap((entry) => (entry.role === 'assistant' ? entry.toolCalls : []))
    .map(({ id: callId, name, input }) => {
      const result = results.get(callId);
      return { runId, callId, name, input, result: result ? { text: result.text, isError: !!result.isError } : null };
    });
}

const callsIn = async (db: Db, tree: RunRow[]): Promise<ToolCallDetail[]> =>
  (await Promise.all(tree.map(({ id }) => callsOf(db, id)))).flat();

export async function readRun(call: Call, { id }: { id: string }): Promise<RunDetail> {
  const { db } = call.core.store;
  const { run, sight } = await runFor(call, id);
  const lines = (await ledgerOf(db, run.id)).filter(({ state }) => state === 'settled' || state === 'unknown');
  const delegates = sight === 'content' ? await descendantsOf(db, run.id) : [];
  const seenAt = (await allProcesses(db)).find((process) => process.id === run.owner)?.seenAt;
  const usedMicros = totalMicros(run) + (run.options.carriedMicros ?? 0);
  return {
    ...(await shownRun(call, run, sight)),
    tier: run.tier,
    workedMs: run.workedMs,
    leftUsd: toUsd(Math.max(0, run.limitMicros - usedMicros)),
    tokens: tokensOf(lines),
    modelCalls: lines.length,
    heartbeatAt: seenAt === undefined ? null : new Date(seenAt).toISOString(),
    isContinued: await wasContinued(db, run),
    delegates: delegates.map(({ id: delegateId, parentId, agentName, model, status }) => {
      const own = lines.filter(({ runId }) => runId === delegateId);
      const costUsd = toUsd(own.reduce((total, { micros }) => total + micros, 0));
      return { id: delegateId, parentId, agent: agentName, model, status, costUsd, tokens: tokensOf(own) };
    }),
    toolCalls: isAsker(call, run) ? await callsIn(db, [run, ...delegates]) : null,
  };
}

export async function readToolCall(
  call: Call,
  input: { id: string; callId: string; delegateId?: string },
): Promise<ToolCallDetail> {
  const { db } = call.core.store;
  const run = await readableRun(call, input.id);
  if (!isAsker(call, run)) {
    throw new CrewcallError('FORBIDDEN', `Only ${run.personName}, who asked, sees what tools were given and returned.`);
  }
  const tree = [run, ...(await descendantsOf(db, run.id))];
  const calls = await callsIn(db, input.delegateId ? tree.filter(({ id }) => id === input.delegateId) : tree);
  const found = calls.find(({ callId }) => callId === input.callId);
  if (!found) throw new CrewcallError('NOT_FOUND', 'This run made no such tool call.');
  return found;
}

/** A file that the run delivered, for those who read the run. */
export async function readCreatedFile(
  call: Call,
  { id, fileId }: { id: string; fileId: string },
): Promise<{ name: string; bytes: Uint8Array }> {
  const run = await readableRun(call, id);
  const isDelivered = (await loadView(call.core.store.db, run)).files.some((file) => file.fileId === fileId);
  const file = isDelivered ? await readStoredFile(call.core, run.workspaceId, fileId) : undefined;
  if (!file) throw new CrewcallError('NOT_FOUND', 'This run has no such file.');
  return file;
}
