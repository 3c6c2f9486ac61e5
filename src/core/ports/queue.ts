/** Chat turns and background runs have separate workers, so that neither starves the other. */
export type RunKind = 'chat' | 'background';

/** Says only "look at this run". It may lose or repeat a wake-up: the database is the truth, and a sweep follows. */
export interface Queue {
  wake(kind: RunKind, runId: string): void;
  /** `work` never rejects. */
  consume(work: (runId: string) => Promise<void>): void;
  close(): Promise<void>;
}
