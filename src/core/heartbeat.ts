import { type ProcessRow, saveHeartbeat } from '../store/queries/processes.ts';
import type { Core } from './core.ts';

/** Shows that this process lives, and judges whether others do. Only the database's clock counts, never a host's. */
export class Heartbeat {
  readonly #core: Core;
  /** The database's time at the last beat. */
  #beatAt: number | undefined;
  #beatAtOwnTime = performance.now();
  #hasFailed = false;
  /** When beats last began again after a break. */
  #resumedAt = 0;

  constructor(core: Core) {
    this.#core = core;
  }

  /** Why this process cannot use the database, or undefined while it can. */
  get trouble(): string | undefined {
    const isLate = performance.now() - this.#beatAtOwnTime > this.#core.timings.deadAfterMs;
    return this.#hasFailed || isLate ? 'The database is not taking writes.' : undefined;
  }

  async beat(): Promise<void> {
    const { store, processId, log } = this.#core;
    try {
      const now = await store.write((tx) => saveHeartbeat(tx, store.dialect, processId), { isUrgent: true });
      if (this.#beatAt !== undefined && this.trouble) this.#resumedAt = now;
      if (this.#hasFailed) log.info('The database is back');
      this.#beatAt = now;
      this.#beatAtOwnTime = performance.now();
      this.#hasFailed = false;
    } catch (error) {
      if (this.#beatAt === undefined) throw error;
      if (!this.#hasFailed) log.error({ err: error }, 'The database is not taking writes. Work waits until it does');
      this.#hasFailed = true;
    }
  }

  /** What broke our beats may have broken theirs too, so after a break the others get their full time again. */
  isAlive({ id, seenAt }: ProcessRow): boolean {
    const silentMs = (this.#beatAt ?? 0) - Math.max(seenAt, this.#resumedAt);
    return id === this.#core.processId || silentMs < this.#core.timings.deadAfterMs;
  }
}
