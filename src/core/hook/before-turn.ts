import type { RunRow } from '../../store/schema/runs.ts';
import type { Asker } from '../access/eligibility.ts';
import type { Agent } from '../agents/definition.ts';
import type { Model } from '../ports/models.ts';
import type { Job } from '../runs/job.ts';

export interface Turn {
  row: RunRow;
  asker: Asker;
  agent: Agent;
  depth: number;
  /** Asked for only if the hook calls a tool. */
  model(): Promise<Model>;
}

/** Returns what the agent's hook adds to its opening, if anything. Throws a `CrewcallError` if it refuses or fails. */
export async function runHook(job: Job, turn: Turn): Promise<string> {
  const { hook } = turn.agent;
  return hook ? (await import('./consult.ts')).consult(job, turn, hook) : '';
}
