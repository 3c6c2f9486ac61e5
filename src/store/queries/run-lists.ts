import { and, desc, eq, isNotNull, isNull, lt, ne, or } from 'drizzle-orm';
import { type RunRow, runs } from '../schema/runs.ts';
import type { Db, Tx } from '../store.ts';

export interface RunFilter {
  /** Without one, everyone's. */
  personId?: string;
  /** Adds the runs that others have shared. */
  withShared?: boolean;
  withChats?: boolean;
  onlyUnfinished?: boolean;
  /** Who started them. Those of schedules and webhooks are listed apart, except among work in progress. */
  origin?: 'people' | 'automations' | 'any';
  /** Only those that come after this one in the list. */
  olderThan?: Pick<RunRow, 'id' | 'createdAt'>;
  limit: number;
}

const BY_ORIGIN = { people: isNull(runs.automationId), automations: isNotNull(runs.automationId), any: undefined };

/** Newest first, without delegates. */
export async function listRuns(db: Db, workspaceId: string, filter: RunFilter): Promise<RunRow[]> {
  const { personId, olderThan: last, origin = filter.onlyUnfinished ? 'any' : 'people' } = filter;
  return db
    .select()
    .from(runs)
    .where(
      and(
        eq(runs.workspaceId, workspaceId),
        isNull(runs.parentId),
        personId ? or(eq(runs.personId, personId), filter.withShared ? eq(runs.isShared, true) : undefined) : undefined,
        filter.withChats ? undefined : ne(runs.kind, 'chat'),
        filter.onlyUnfinished ? isNull(runs.endedAt) : undefined,
        BY_ORIGIN[origin],
        last && or(lt(runs.createdAt, last.createdAt), and(eq(runs.createdAt, last.createdAt), lt(runs.id, last.id))),
      ),
    )
    .orderBy(desc(runs.createdAt), desc(runs.id))
    .limit(filter.limit);
}

export type RunMilestone = Pick<RunRow, 'id' | 'personName' | 'agentName' | 'status' | 'costMicros'> & {
  at: number | null;
};

/** The background runs that started, or ended, most recently. */
export async function latestMilestones(
  db: Db,
  workspaceId: string,
  milestone: 'createdAt' | 'endedAt',
  limit: number,
): Promise<RunMilestone[]> {
  const { id, personName, agentName, status, costMicros, [milestone]: at } = runs;
  return db
    .select({ id, personName, agentName, status, costMicros, at })
    .from(runs)
    .where(and(eq(runs.workspaceId, workspaceId), isNull(runs.parentId), ne(runs.kind, 'chat'), isNotNull(at)))
    .orderBy(desc(at), desc(id))
    .limit(limit);
}

export async function setShared(tx: Tx, id: string, isShared: boolean): Promise<void> {
  await tx.update(runs).set({ isShared }).where(eq(runs.id, id));
}
