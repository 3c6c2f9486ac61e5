import type { Queue } from '../core/ports/queue.ts';

/** The queue for one process. It keeps nothing: after a restart the sweep finds what is due. */
export function createEmbeddedQueue(): Queue {
  let work: ((runId: string) => Promise<void>) | undefined;
  return {
    wake: (_kind, runId) => void work?.(runId),
    consume(handler) {
      work = handler;
    },
    async close() {
      work = undefined;
    },
  };
}
