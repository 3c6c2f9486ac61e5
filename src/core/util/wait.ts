import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const LONGEST_BACKOFF = 32;

/** Doubles with each attempt, from 0, and is spread a little so that retries do not come all at once. */
export const backoffMs = (firstMs: number, attempt: number): number =>
  firstMs * Math.min(2 ** attempt, LONGEST_BACKOFF) * (1 + Math.random() / 4);

/** Sleeps, but returns early and quietly when `signal` aborts. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => {});

const REST_MS = 2;
/** So that a long job still moves while requests never stop coming. */
const MOST_RESTS = 15;

/** A request that takes longer is no longer quick, and may be the long job itself. */
const URGENT_MS = 200;

/** Of the whole process, since all share its one main thread. */
const urgent = new Set<{ until: number }>();

const isAnyUrgent = (): boolean => [...urgent].some(({ until }) => performance.now() < until);

/** Long jobs rest while this is done. Otherwise each of its queries could wait for a slice of every one of them. */
export async function urgently<Result>(work: () => Promise<Result>): Promise<Result> {
  const entry = { until: performance.now() + URGENT_MS };
  urgent.add(entry);
  try {
    return await work();
  } finally {
    urgent.delete(entry);
  }
}

/** For between the slices of a long job. One turn of the event loop is too little, since a request takes many. */
export async function letOthersWork(): Promise<void> {
  for (let rests = 0; rests === 0 || (rests < MOST_RESTS && isAnyUrgent()); rests++) {
    await sleep(REST_MS);
    // Node reads no socket while a timer is due, and two such jobs would each find their timer due after the other's slice.
    await nextTurn();
  }
}
