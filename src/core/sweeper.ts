import { dropTerminalRows, forgetHandled } from '../store/queries/inbox.ts';
import { allProcesses, deleteProcess, type ProcessRow, saveHeartbeat } from '../store/queries/processes.ts';
import { cancelPinned, dueRuns, wakeExpired } from '../store/queries/runs.ts';
import type { Dispatcher } from './chat/dispatcher.ts';
import type { Core } from './core.ts';
import type { Worker } from './runs/worker.ts';
import { pause } from './wait.ts';

const HOUR_MS = 3_600_000;
/** Longer than any platform goes on redelivering. */
const KEEP_KEYS_MS = 7 * 24 * HOUR_MS;

/** Shows that this process lives, and finds the work that a signal missed or a dead process left. */
export class Sweeper {
  readonly #core: Core;
  readonly #worker: Worker;
  readonly #dispatcher: Dispatcher;
  readonly #stopped = new AbortController();
  #running: Promise<void> | undefined;
  #prunedAt = 0;

  constructor(core: Core, worker: Worker, dispatcher: Dispatcher) {
    this.#core = core;
    this.#worker = worker;
    this.#dispatcher = dispatcher;
  }

  async start(): Promise<void> {
    await this.#beat();
    this.#running = this.#repeat();
  }

  /** Leaves at once, so that other processes need not wait for this one to seem dead. */
  async stop(): Promise<void> {
    this.#stopped.abort();
    await this.#running;
    await this.#bury({ id: this.#core.processId, seenAt: Date.now() });
  }

  async #repeat(): Promise<void> {
    const { signal } = this.#stopped;
    while (!signal.aborted) {
      await pause(this.#core.timings.heartbeatMs, signal);
      await this.#sweep().catch((error: unknown) => this.#core.log.error({ err: error }, 'The sweep failed'));
    }
  }

  #beat(): Promise<void> {
    return this.#core.store.write(async (tx) => {
      const now = Date.now();
      await saveHeartbeat(tx, { id: this.#core.processId, seenAt: now });
      await wakeExpired(tx, now);
      if (now - this.#prunedAt < HOUR_MS) return;
      this.#prunedAt = now;
      await forgetHandled(tx, now - KEEP_KEYS_MS);
    });
  }

  async #sweep(): Promise<void> {
    const { store, workspaces, timings, processId } = this.#core;
    await this.#beat();
    const living = new Set<string>();
    for (const other of await allProcesses(store.db)) {
      if (other.id === processId || Date.now() - other.seenAt < timings.deadAfterMs) living.add(other.id);
      else await this.#bury(other);
    }
    for (const run of await dueRuns(store.db)) this.#worker.check(run, living);
    await this.#dispatcher.adopt(living);
    await workspaces.poll();
  }

  #bury(dead: ProcessRow): Promise<void> {
    return this.#core.store.write(async (tx) => {
      if (!(await deleteProcess(tx, dead))) return;
      await cancelPinned(tx, dead.id);
      await dropTerminalRows(tx, dead.id);
    });
  }
}
