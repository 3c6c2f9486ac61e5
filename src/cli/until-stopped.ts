import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { type App, openApp } from '../app.ts';
import { readConfig } from '../config.ts';
import { nextStopSignal } from './signals.ts';

/** On top of the time that work in hand is given, for the platforms and the database to close. */
const CLOSING_MS = 1500;

/**
 * On a large machine V8 lets the heap grow to several times what is in use before it collects. Set this once started:
 * a changed flag voids the compiled code that Node keeps for its own modules.
 */
const keepHeapSmall = (): void => setFlagsFromString('--heap-growing-percent=40');

/** Opens the app and keeps a service on it until a signal. The service's `close` closes the app too. */
export async function runUntilStopped(start: (app: App) => Promise<{ close(): Promise<void> }>): Promise<void> {
  const stopped = nextStopSignal();
  const app = await openApp(readConfig(process.env));
  const { log, timings } = app.core;
  const starting = start(app).catch(async (error: unknown) => {
    await app.close();
    throw error;
  });
  // A platform that is slow to connect must not hold up a stop.
  await Promise.race([stopped, starting.then(keepHeapSmall).then(() => stopped)]);
  log.info('Stopping');
  await Promise.race([starting.then((service) => service.close()), sleep(timings.shutdownMs + CLOSING_MS)]);
}
