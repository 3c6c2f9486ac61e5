import { clearToolCalls, insertToolCall, toolCallsOf, updateToolCall } from '../../store/queries/run-log.ts';
import type { ToolCallRow } from '../../store/schema/runs.ts';
import { assertEligible } from '../access/eligibility.ts';
import { CrewcallError } from '../errors.ts';
import type { ToolCall, ToolResult } from '../ports/models.ts';
import { findTool } from '../tools/registry.ts';
import type { Tool, ToolContext, ToolOutcome } from '../tools/tool.ts';
import type { AgentRun } from './agent-run.ts';
import { requireAgent } from './begin.ts';
import { currentAsker } from './job.ts';
import { together } from './lease.ts';

const UNKNOWN_OUTCOME =
  'This call was interrupted, and it is not known whether it took effect. It was not repeated. Check before you act on it, and tell the person.';

type Waiting = { suspendUntil: number };

async function invoke(tool: Tool | undefined, call: ToolCall, context: ToolContext): Promise<ToolOutcome> {
  if (!tool) return { text: `There is no tool named ${call.name}.`, isError: true };
  try {
    return await tool.run(call.input, context);
  } catch (error) {
    context.signal.throwIfAborted();
    if (error instanceof CrewcallError) {
      if (error.code === 'BUDGET_EXCEEDED') throw error;
      return { text: error.message, isError: true };
    }
    context.core.log.error({ err: error, runId: context.run.row.id, tool: call.name }, 'A tool failed');
    return { text: tool.writes ? UNKNOWN_OUTCOME : 'The tool failed. Its error is in the server log.', isError: true };
  }
}

async function runCall(run: AgentRun, call: ToolCall, saved: ToolCallRow | undefined): Promise<ToolResult | Waiting> {
  const { core, lease } = run.job;
  const key = { runId: run.row.id, callId: call.id };
  if (saved?.result) return { callId: call.id, ...saved.result };

  const asker = await currentAsker(run.job);
  const agent = requireAgent(asker, run.row);
  assertEligible(asker, run.row.kind, agent);
  const tool = findTool(run, call.name);
  if (!saved) {
    const row = { ...key, workspaceId: run.row.workspaceId, state: 'started', result: null, waitsUntil: null } as const;
    await lease.commit({
      events: [
        { type: 'tool_started', ...key, name: call.name, input: call.input, isVisible: tool?.isVisible ?? false },
      ],
      save: (tx) => insertToolCall(tx, row),
    });
    lease.signal.throwIfAborted();
  }

  const isUnknown = saved?.state === 'started' && tool?.writes;
  const waitsUntil = saved?.waitsUntil ?? undefined;
  const context = { core, asker, agent, run, callId: call.id, waitsUntil, signal: lease.signal };
  const outcome = isUnknown ? { text: UNKNOWN_OUTCOME, isError: true } : await invoke(tool, call, context);
  if ('suspendUntil' in outcome) {
    const waiting = { state: 'waiting', waitsUntil: outcome.suspendUntil } as const;
    await lease.commit(together(outcome, { save: (tx) => updateToolCall(tx, key, waiting) }));
    return outcome;
  }
  const result = { text: outcome.text, isError: outcome.isError };
  await lease.commit(
    together(outcome, {
      events: [{ type: 'tool_finished', ...key, isError: result.isError ?? false }],
      save: (tx) => updateToolCall(tx, key, { state: isUnknown ? 'unknown' : 'done', result }),
    }),
  );
  return { callId: call.id, ...result };
}

/** Runs a step's calls side by side, and adds their results. If any has to wait, returns when to look again. */
export async function runTools(run: AgentRun, calls: ToolCall[]): Promise<number | undefined> {
  const { core, lease } = run.job;
  const saved = new Map((await toolCallsOf(core.store.db, run.row.id)).map((row) => [row.callId, row]));
  // Every call is seen to its end before a failure is raised, so that what the others paid for is kept.
  const settled = await Promise.allSettled(calls.map((call) => runCall(run, call, saved.get(call.id))));
  const outcomes = settled.map((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  });
  const waits = outcomes.filter((outcome) => 'suspendUntil' in outcome).map((outcome) => outcome.suspendUntil);
  if (waits.length > 0) return Math.min(...waits);
  const results = outcomes.filter((outcome) => 'callId' in outcome);
  await lease.commit(together(run.add({ role: 'tool', results }), { save: (tx) => clearToolCalls(tx, run.row.id) }));
  return undefined;
}

/** The result of a tool that ends the turn, if the step just finished had one. */
export function lastWordOfTools(run: AgentRun): string | undefined {
  const [asked, answered] = run.entries.slice(-2);
  if (asked?.role !== 'assistant' || answered?.role !== 'tool') return undefined;
  const enders = asked.toolCalls.filter((call) => findTool(run, call.name)?.endsTurn);
  return answered.results.find((result) => !result.isError && enders.some((call) => call.id === result.callId))?.text;
}
