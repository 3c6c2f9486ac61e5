import { once } from 'node:events';
import { constants } from 'node:os';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

type StopSignal = (typeof STOP_SIGNALS)[number];

/** The next request to stop, unless `work` ends first. A further one finds no listener, and ends the process at once. */
export async function nextStopSignal(work: Promise<void> = new Promise(() => {})): Promise<StopSignal | undefined> {
  const over = new AbortController();
  const signals = STOP_SIGNALS.map((name) => once(process, name, { signal: over.signal }).then(() => name));
  try {
    return await Promise.race([...signals, work.then(() => undefined)]);
  } finally {
    over.abort();
  }
}

/** As a shell reports a command that this signal ended. */
export const exitCodeFor = (signal: StopSignal): number => 128 + constants.signals[signal];
