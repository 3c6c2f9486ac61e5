import type { RunRow } from '../../store/schema/runs.ts';
import { type Asker, refusalFor } from '../access/eligibility.ts';
import type { Agent } from '../agents/definition.ts';
import type { ToolSpec } from '../ports/models.ts';
import type { RunKind } from '../ports/queue.ts';
import type { AgentRun } from '../runs/agent-run.ts';
import type { RunSetup } from '../runs/setup.ts';
import { loadSkillTool, skillsFor } from '../skills/load-skill.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import { askUserTool } from './ask-user.ts';
import { calculateTool } from './calculate.ts';
import { findAgentsTool, handoffTool, startRunTool } from './colleagues.ts';
import { delegateTaskTool, subagentTool } from './delegate.ts';
import { updatePlanTool } from './plan.ts';
import type { Tool } from './tool.ts';

/** How many levels of delegates may work below the primary agent. */
const MAX_DEPTH = 2;

interface Situation {
  asker: Asker;
  agent: Agent;
  row: RunRow;
  depth: number;
  subagents: RunSetup['subagents'];
}

const leads = ({ row, depth }: Situation, kind: RunKind): boolean => depth === 0 && row.kind === kind;

/** Each built-in tool, and when an agent gets it. A function, because delegation imports this module in turn. */
const builtIns = (): [Tool, (situation: Situation) => boolean][] => [
  [calculateTool, () => true],
  [updatePlanTool, (situation) => leads(situation, 'background')],
  [askUserTool, (situation) => leads(situation, 'background') && !situation.row.options.isUnattended],
  [handoffTool, (situation) => leads(situation, 'chat') && !situation.row.options.handedOver],
  [startRunTool, (situation) => leads(situation, 'chat') && !refusalFor(situation.asker, 'background')],
  [delegateTaskTool, ({ depth }) => depth < MAX_DEPTH],
  [findAgentsTool, ({ depth }) => depth < MAX_DEPTH],
  [loadSkillTool, ({ asker, agent }) => skillsFor(asker, agent).length > 0],
];

/** The names that an agent's `tools` may list. */
export const attachableTools = (_workspace: Workspace): string[] => builtIns().map(([tool]) => tool.name);

/** The agent's subagents that the asker may use, each under a tool name that every provider accepts. */
export function mountSubagents(asker: Asker, agent: Agent, kind: RunKind, depth: number): RunSetup['subagents'] {
  const mounted: RunSetup['subagents'] = {};
  for (const [index, subagent] of (depth < MAX_DEPTH ? agent.subagents : []).entries()) {
    const named = typeof subagent === 'string' ? asker.workspace.roster.find(subagent) : agent;
    if (!named || refusalFor(asker, kind, named)) continue;
    const words = (typeof subagent === 'string' ? named : subagent).name.normalize('NFD').replace(/\p{M}/gu, '');
    const name = ['agent', ...(words.toLowerCase().match(/[a-z0-9]+/g) ?? [])].join('_').slice(0, 60);
    mounted[name in mounted || name === 'agent' ? `${name}-${index + 1}` : name] = subagent;
  }
  return mounted;
}

export function toolsFor(situation: Situation): ToolSpec[] {
  const { asker, agent, subagents } = situation;
  const isOff = (tool: Tool): boolean => agent.tools.some(({ name, enabled }) => name === tool.name && !enabled);
  const tools = [
    ...builtIns().flatMap(([tool, isOffered]) => (isOffered(situation) && !isOff(tool) ? [tool] : [])),
    ...Object.entries(subagents).map(([name, subagent]) => subagentTool(name, subagent, asker.workspace)),
  ];
  return tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
}

/** Only a tool that this run was offered. */
export function findTool(run: AgentRun, name: string, _workspace: Workspace): Tool | undefined {
  if (!run.prompt.tools.some((tool) => tool.name === name)) return undefined;
  const subagent = run.row.setup.subagents[name];
  return subagent ? subagentTool(name, subagent) : builtIns().find(([tool]) => tool.name === name)?.[0];
}

export const endsTurn = (name: string): boolean => builtIns().some(([tool]) => tool.name === name && tool.endsTurn);
