import type { RunRow } from '../../store/schema/runs.ts';
import type { Refusal } from '../access/eligibility.ts';
import { toUsd } from '../money.ts';
import type { RunStatus } from './events.ts';

/** Operators' scripts rely on this shape. */
export interface RunJson {
  id: string;
  status: RunStatus;
  agent: string | null;
  model: string | null;
  result: string | null;
  costUsd: number;
  error: Refusal | null;
}

export function runAsJson({ id, status, agentName, model, result, costMicros, error }: RunRow): RunJson {
  return { id, status, agent: agentName, model, result, costUsd: toUsd(costMicros), error };
}
