import { dropTerminalRows } from '../store/queries/inbox.ts';
import {
  allProcesses,
  deleteProcess,
  endWritesOf,
  type ProcessRow,
  saveHeartbeat,
} from '../store/queries/processes.ts';
import { cancelPinned } from '../store/queries/runs.ts';
import type { Tx } from '../store/store.ts';
import type { Core } from './core.ts';

/** Every connection for ordinary writes may be waiting for a lock that a frozen process holds. */
const URGENT = { isUrgent: true };

/** Shows that this process lives, and gives silent ones up for dead. Only the database's clock counts, never a host's. */
export class Heartbeat {
  /** The ids of all processes, as of the last beat. */
  living = new Set<string>();
  readonly #core: Core;
  #beatAtOwnTime: number | undefined;
  #hasFailed = false;
  /** The database's time when beats last began again after a break. */
  #resumedAt = 0;

  constructor(core: Core) {
    this.#core = core;
  }

  /** Why this process cannot use the database, or undefined while it can. */
  get trouble(): string | undefined {
    const isLate = performance.now() - (this.#beatAtOwnTime ?? Infinity) > this.#core.timings.deadAfterMs;
    return this.#hasFailed || isLate ? 'The database is not taking writes.' : undefined;
  }

  async beat(): Promise<void> {
    const { processId, timings, log } = this.#core;
    const seen = await this.#save();
    if (!seen) return;
    // What broke our beats may have broken theirs too, so after a break the others get their full time again.
    const isSilent = ({ id, seenAt }: ProcessRow): boolean =>
      id !== processId && seen.now - Math.max(seenAt, this.#resumedAt) >= timings.deadAfterMs;
    const living = new Set(seen.processes.map(({ id }) => id));
    for (const silent of seen.processes.filter(isSilent)) {
      if (!(await this.#bury(silent))) continue;
      living.delete(silent.id);
      log.warn({ deadProcessId: silent.id }, 'A process has gone silent, so its work is taken over');
    }
    this.living = living;
  }

  /** Leaves at once, so that other processes need not wait for this one to seem dead. */
  async signOff(): Promise<void> {
    const { store, processId } = this.#core;
    await store.write((tx) => remove(tx, { id: processId, seenAt: Number.MAX_SAFE_INTEGER }));
  }

  async #save(): Promise<{ now: number; processes: ProcessRow[] } | undefined> {
    const { store, processId, log } = this.#core;
    try {
      const seen = await store.write(
        async (tx) => ({ now: await saveHeartbeat(tx, store.dialect, processId), processes: await allProcesses(tx) }),
        URGENT,
      );
      if (this.trouble) this.#resumedAt = seen.now;
      if (this.#hasFailed) log.info('The database is back');
      this.#beatAtOwnTime = performance.now();
      this.#hasFailed = false;
      return seen;
    } catch (error) {
      if (this.#beatAtOwnTime === undefined) throw error;
      if (!this.#hasFailed) log.error({ err: error }, 'The database is not taking writes. Work waits until it does');
      this.#hasFailed = true;
      return undefined;
    }
  }

  #bury(silent: ProcessRow): Promise<boolean> {
    const { store } = this.#core;
    return store.write(async (tx) => {
      if (store.dialect === 'postgres') await endWritesOf(tx, silent.id);
      return remove(tx, silent);
    }, URGENT);
  }
}

/** False when the process has shown a sign of life since. */
async function remove(tx: Tx, process: ProcessRow): Promise<boolean> {
  if (!(await deleteProcess(tx, process))) return false;
  await cancelPinned(tx, process.id);
  await dropTerminalRows(tx, process.id);
  return true;
}
