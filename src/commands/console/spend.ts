import { z } from 'zod';
import { toUsd } from '../../core/money.ts';
import { localTime } from '../../core/runs/month.ts';
import {
  QUARTER_HOUR_MS,
  type SpendGroup,
  spendByAgent,
  spendByModel,
  spendByQuarterHour,
} from '../../store/queries/run-reports.ts';
import { assertMeets, type Call } from '../operation.ts';

const DAY_MS = 86_400_000;

export const spendSchema = z.strictObject({
  days: z.int().min(1).max(366).default(30).describe('How many days, ending with today.'),
  all: z.boolean().default(false).describe("For admins: everyone's."),
});

export interface SpendReport {
  timeZone: string;
  totalUsd: number;
  /** Every day, oldest first. A run counts on the day that it began. */
  byDay: { day: string; costUsd: number; runs: number }[];
  /** Dearest first. A run that never got an agent has a null name. */
  byAgent: { name: string | null; costUsd: number; runs: number }[];
  byModel: { name: string; costUsd: number; runs: number }[];
}

const ranked = <Name>(groups: SpendGroup<Name>[]): { name: Name; costUsd: number; runs: number }[] =>
  groups
    .sort((a, b) => b.micros - a.micros)
    .map(({ key, micros, runs }) => ({ name: key, costUsd: toUsd(micros), runs }));

/** What providers reported, in the workspace's time zone. */
export async function reportSpend(call: Call, { days, all }: z.output<typeof spendSchema>): Promise<SpendReport> {
  assertMeets(call, all ? 'settings' : 'chat');
  const { timeZone } = call.workspace.settings;
  const dayOf = (ms: number): string => localTime(ms, timeZone).slice(0, 10);
  const firstMs = Date.parse(dayOf(Date.now())) - (days - 1) * DAY_MS;
  const dates = Array.from({ length: days }, (_, index) =>
    new Date(firstMs + index * DAY_MS).toISOString().slice(0, 10),
  );
  const totals = new Map(dates.map((day) => [day, { micros: 0, runs: 0 }]));
  let sinceMs = firstMs - DAY_MS;
  while (!totals.has(dayOf(sinceMs))) sinceMs += QUARTER_HOUR_MS;

  const { db } = call.core.store;
  const filter = { workspaceId: call.workspace.id, personId: all ? undefined : call.actor.id, sinceMs };
  for (const { key, micros, runs } of await spendByQuarterHour(db, filter)) {
    const total = totals.get(dayOf(key * QUARTER_HOUR_MS));
    if (!total) continue;
    total.micros += micros;
    total.runs += runs;
  }
  return {
    timeZone,
    totalUsd: toUsd([...totals.values()].reduce((sum, { micros }) => sum + micros, 0)),
    byDay: [...totals].map(([day, { micros, runs }]) => ({ day, costUsd: toUsd(micros), runs })),
    byAgent: ranked(await spendByAgent(db, filter)),
    byModel: ranked(await spendByModel(db, filter)),
  };
}
