import { setTimeout as sleep } from 'node:timers/promises';
import { openApp } from '../../app.ts';
import { readConfig } from '../../config.ts';
import { serve } from '../../server.ts';

/** On top of the time that work in hand is given, for the platforms and the database to close. */
const CLOSING_MS = 1500;

/** A second signal finds no listener, and so ends the process at once. */
function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      process.off('SIGTERM', stop).off('SIGINT', stop);
      resolve();
    };
    process.on('SIGTERM', stop).on('SIGINT', stop);
  });
}

export async function main(): Promise<void> {
  const stopped = untilStopped();
  const app = await openApp(readConfig(process.env));
  const starting = serve(app).catch(async (error: unknown) => {
    await app.close();
    throw error;
  });
  // A platform that is slow to connect must not hold up a stop.
  await Promise.race([stopped, starting.then(() => stopped)]);
  app.core.log.info('Stopping');
  await Promise.race([starting.then((server) => server.close()), sleep(app.core.timings.shutdownMs + CLOSING_MS)]);
}
