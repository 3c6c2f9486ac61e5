import { createWebSurface } from '../../adapters/http/surface.ts';
import type { App } from '../../app.ts';
import type { Define } from '../subcommands.ts';
import { runUntilStopped } from '../until-stopped.ts';

/** A server without its port and without the platforms' inbound connections. */
async function work(app: App): Promise<App> {
  const { core } = app;
  core.surfaces.set('web', createWebSurface(core));
  await app.join();
  app.warm().catch((error: unknown) => core.log.warn({ err: error }, 'Could not load the model provider'));
  return app;
}

export const define: Define = (command) => command.action(() => runUntilStopped(work));
