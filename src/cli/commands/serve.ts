import { setTimeout as sleep } from 'node:timers/promises';
import { openApp } from '../../app.ts';
import { readConfig } from '../../config.ts';
import { serve } from '../../server.ts';
import { nextStopSignal } from '../signals.ts';
import type { Define } from '../subcommands.ts';

/** On top of the time that work in hand is given, for the platforms and the database to close. */
const CLOSING_MS = 1500;

async function serveUntilStopped(): Promise<void> {
  const stopped = nextStopSignal();
  const app = await openApp(readConfig(process.env));
  const { log, timings } = app.core;
  const starting = serve(app).catch(async (error: unknown) => {
    await app.close();
    throw error;
  });
  // A platform that is slow to connect must not hold up a stop.
  await Promise.race([stopped, starting.then(() => stopped)]);
  log.info('Stopping');
  await Promise.race([starting.then((server) => server.close()), sleep(timings.shutdownMs + CLOSING_MS)]);
}

export const define: Define = (command) => command.action(serveUntilStopped);
