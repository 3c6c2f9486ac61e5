import { constants } from 'node:os';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

type StopSignal = (typeof STOP_SIGNALS)[number];

/** Resolves on the next request to stop. A further one finds no listener, and so ends the process at once. */
export function nextStopSignal(signals: readonly StopSignal[] = STOP_SIGNALS): Promise<StopSignal> {
  return new Promise((resolve) => {
    const stop = (signal: StopSignal): void => {
      for (const name of signals) process.off(name, stop);
      resolve(signal);
    };
    for (const name of signals) process.on(name, stop);
  });
}

/** As a shell reports a command that this signal ended. */
export const exitCodeFor = (signal: StopSignal): number => 128 + constants.signals[signal];
