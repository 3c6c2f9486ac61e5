import type { DueRun } from '../../store/queries/runs.ts';
import type { Core } from '../core.ts';
import { Pacers } from '../delivery/pacer.ts';
import { Reply } from '../delivery/reply.ts';
import { isFinal } from './events.ts';
import { execute } from './execute.ts';
import { Interrupted, Lease } from './lease.ts';

/** Takes the runs that the queue wakes, works them and delivers what they show. */
export class Worker {
  readonly #core: Core;
  readonly #pacers = new Pacers();
  readonly #working = new Map<string, Promise<void>>();
  readonly #leases = new Map<string, Lease>();
  #isStopping = false;

  constructor(core: Core) {
    this.#core = core;
    core.queue.consume((runId) => this.#take(runId));
    core.signals.on('cancel', (runId, cancel) => this.#leases.get(runId)?.noteCancel(cancel));
  }

  /** For the sweep: passes on a cancel, or wakes a run that no living process holds. */
  check(run: DueRun, living: Set<string>): void {
    const { processId, queue } = this.#core;
    if (this.#working.has(run.id)) return this.#leases.get(run.id)?.noteCancel(run.cancel);
    const isFree = run.owner === null || run.owner === processId || !living.has(run.owner);
    if (isFree && this.#mayWork(run)) queue.wake(run.kind, run.id);
  }

  /** Lets chat turns finish, and background runs reach the end of their step. */
  async drain(): Promise<void> {
    this.#isStopping = true;
    for (const lease of this.#leases.values()) lease.isDraining = lease.root.kind === 'background';
    await Promise.all(this.#working.values());
  }

  interruptAll(): void {
    for (const lease of this.#leases.values()) lease.interrupt('The process is shutting down.');
  }

  #mayWork({ platform, pinnedTo }: Pick<DueRun, 'platform' | 'pinnedTo'>): boolean {
    // A terminal's run loses its pin only when it is cancelled, which any process can record.
    if (platform === 'terminal') return pinnedTo === null || pinnedTo === this.#core.processId;
    return this.#core.surfaces.has(platform);
  }

  async #take(runId: string): Promise<void> {
    if (this.#isStopping || this.#working.has(runId)) return;
    const work = this.#work(runId).catch((error: unknown) => {
      const level = error instanceof Interrupted && !error.cause ? 'info' : 'error';
      this.#core.log[level]({ err: error, runId }, 'Let go of a run, which will go on from its last step');
    });
    this.#working.set(runId, work);
    await work;
    this.#working.delete(runId);
    this.#leases.delete(runId);
  }

  async #work(runId: string): Promise<void> {
    const core = this.#core;
    const lease = await Lease.claim(core, runId, (run) => this.#mayWork(run));
    if (!lease) return;
    this.#leases.set(runId, lease);
    const surface = core.surfaces.get(lease.root.platform);
    try {
      const reply = surface?.post && (await Reply.open(lease, surface, this.#pacers));
      if (!isFinal(lease.root.status) && (lease.hasTurn || lease.cancel)) await execute(lease);
      await reply?.settle();
      await lease.release();
    } catch (error) {
      throw lease.interrupt('The run could not be worked.', error);
    }
    core.signals.emit('released', runId);
  }
}
