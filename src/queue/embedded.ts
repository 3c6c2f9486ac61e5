import PQueue from 'p-queue';
import type { Queue, RunKind } from '../core/ports/queue.ts';

/** A worker mostly waits on the network, so these are high. Past them, runs wait in line. */
const CONCURRENCY = { chat: 2000, background: 200 };

/** The queue for one process. It keeps nothing: after a restart the sweep finds what is due. */
export function createEmbeddedQueue(): Queue {
  const lanes: Record<RunKind, PQueue> = {
    chat: new PQueue({ concurrency: CONCURRENCY.chat }),
    background: new PQueue({ concurrency: CONCURRENCY.background }),
  };
  /** Runs that are in line or being worked; true for one that was woken again meanwhile. */
  const wokenAgain = new Map<string, boolean>();
  let work: ((runId: string) => Promise<void>) | undefined;

  function wake(kind: RunKind, runId: string): void {
    const isKnown = wokenAgain.has(runId);
    wokenAgain.set(runId, isKnown);
    if (isKnown) return;
    void lanes[kind].add(async () => {
      do {
        wokenAgain.set(runId, false);
        await work?.(runId);
      } while (wokenAgain.get(runId));
      wokenAgain.delete(runId);
    });
  }

  return {
    wake,
    consume(handler) {
      work = handler;
    },
    async close() {
      work = undefined;
    },
  };
}
