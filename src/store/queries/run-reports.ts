import { and, eq, gt, gte, isNull, type SQL, type SQLWrapper, sql, sum } from 'drizzle-orm';
import type { RunEvent } from '../../core/runs/events.ts';
import { ledger, runEvents, runs } from '../schema/runs.ts';
import { voiceCharges } from '../schema/voice.ts';
import type { Db } from '../store.ts';

/** Every time zone's day begins on a quarter of an hour. */
export const QUARTER_HOUR_MS = 900_000;

export async function eventsAfter(
  db: Db,
  runId: string,
  position: number,
): Promise<{ position: number; events: RunEvent[] }[]> {
  return db
    .select({ position: runEvents.position, events: runEvents.events })
    .from(runEvents)
    .where(and(eq(runEvents.runId, runId), gt(runEvents.position, position)))
    .orderBy(runEvents.position);
}

export interface SpendFilter {
  workspaceId: string;
  /** Without one, everyone's. */
  personId?: string;
  sinceMs: number;
}

export interface SpendGroup<Key> {
  key: Key;
  micros: number;
  runs: number;
}

const isCounted = ({ workspaceId, personId, sinceMs }: SpendFilter): SQL | undefined =>
  and(
    eq(runs.workspaceId, workspaceId),
    gte(runs.createdAt, sinceMs),
    personId ? eq(runs.personId, personId) : undefined,
    isNull(runs.parentId),
  );

async function spendBy<Key>(db: Db, filter: SpendFilter, key: SQL<Key>): Promise<SpendGroup<Key>[]> {
  return db
    .select({ key, micros: sql`sum(${runs.costMicros})`.mapWith(Number), runs: sql`count(*)`.mapWith(Number) })
    .from(runs)
    .where(isCounted(filter))
    .groupBy(key);
}

const quarterHourOf = (time: SQLWrapper): SQL<number> =>
  sql`${time} / ${sql.raw(String(QUARTER_HOUR_MS))}`.mapWith(Number);

export const spendByQuarterHour = (db: Db, filter: SpendFilter): Promise<SpendGroup<number>[]> =>
  spendBy(db, filter, quarterHourOf(runs.createdAt));

export const spendByAgent = (db: Db, filter: SpendFilter): Promise<SpendGroup<string | null>[]> =>
  spendBy(db, filter, sql<string | null>`${runs.agentName}`);

/** From the ledger, since one run's router and delegates may use other models than it does. */
export async function spendByModel(db: Db, filter: SpendFilter): Promise<SpendGroup<string>[]> {
  return db
    .select({
      key: ledger.model,
      micros: sql`sum(${ledger.micros})`.mapWith(Number),
      runs: sql`count(distinct ${ledger.rootId})`.mapWith(Number),
    })
    .from(runs)
    .innerJoin(ledger, and(eq(ledger.rootId, runs.id), eq(ledger.state, 'settled')))
    .where(isCounted(filter))
    .groupBy(ledger.model);
}

/** What calls, meetings and samples cost. */
export async function voiceSpend(
  db: Db,
  { workspaceId, personId, sinceMs }: SpendFilter,
): Promise<{ quarterHour: number; model: string; micros: number }[]> {
  const { model, state, micros, createdAt } = voiceCharges;
  const quarterHour = quarterHourOf(createdAt);
  const isTheirs = personId ? eq(voiceCharges.personId, personId) : undefined;
  return db
    .select({ quarterHour, model, micros: sum(micros).mapWith(Number) })
    .from(voiceCharges)
    .where(and(eq(voiceCharges.workspaceId, workspaceId), gte(createdAt, sinceMs), eq(state, 'settled'), isTheirs))
    .groupBy(quarterHour, model);
}
