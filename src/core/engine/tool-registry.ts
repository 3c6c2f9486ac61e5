import type { Feature } from '../feature.ts';
import type { ToolSpec } from '../ports/models.ts';
import type { AgentRun } from './agent-run.ts';
import { callTool, findTools } from './on-demand.ts';
import type { Prompt, RunSetup } from './setup.ts';
import type { Start } from './start.ts';
import type { Callable } from './tool.ts';
import { isSwitchedOff, specOf } from './tool.ts';

/** What an agent is offered: the built-in tools first, so that agents share as much of a cached prompt as can be. */
export async function toolsFor(
  features: readonly Feature[],
  start: Start,
): Promise<Omit<Prompt, 'system'> & { setup: Partial<RunSetup> }> {
  const sent: ToolSpec[] = [];
  const onDemand: ToolSpec[] = [];
  const index: string[] = [];
  const setup: Partial<RunSetup> = {};
  for (const tool of features.flatMap(({ tools = [] }) => tools)) {
    const isOffered = !isSwitchedOff(start.agent, tool.name) && tool.isOffered(start);
    // Most answer at once, and a wait for each would add up.
    if (!(typeof isOffered === 'boolean' ? isOffered : await isOffered)) continue;
    (tool.onDemand ? onDemand : sent).push(specOf(tool));
    if (tool.onDemand) index.push(`${tool.name}: ${tool.onDemand}`);
  }
  for (const feature of features) {
    const mounted = feature.mountTools && (await feature.mountTools(start));
    sent.push(...(mounted?.specs ?? []));
    onDemand.push(...(mounted?.onDemand?.specs ?? []));
    index.push(...(mounted?.onDemand?.index ?? []));
    Object.assign(setup, mounted?.setup);
  }
  if (onDemand.length === 0) return { tools: sent, setup };
  const finder = { ...specOf(findTools), description: [findTools.description, ...index].join('\n') };
  return { tools: [...sent, finder, specOf(callTool)], onDemand, setup };
}

/** What a name stands for in a run, whether or not it was offered there. */
export function toolIn(features: readonly Feature[], setup: RunSetup, name: string): Callable | undefined {
  const mounted = features.flatMap((feature) => feature.mountedTool?.(name, setup) ?? []);
  const builtIn = [...features.flatMap(({ tools = [] }) => tools), findTools, callTool];
  return mounted.at(-1) ?? builtIn.find((tool) => tool.name === name);
}

/** Whether a run may call a tool, be its definition sent or found on demand. */
export const isOfferedIn = ({ tools, onDemand = [] }: Prompt, name: string): boolean =>
  [tools, onDemand].some((specs) => specs.some((tool) => tool.name === name));

/** Only a tool that this run was offered. */
export function findTool({ job, prompt, row }: AgentRun, name: string): Callable | undefined {
  const { features } = job.core;
  const tool = isOfferedIn(prompt, name) ? toolIn(features, row.setup, name) : undefined;
  return tool && features.reduce((last, feature) => feature.replaceTool?.(last, job.lease.root) ?? last, tool);
}
