import { createServer } from 'node:http';
import { createWebSurface } from '../../adapters/http/surface.ts';
import type { App } from '../../app.ts';
import { listen } from '../../server.ts';
import { monitoringRoutes, sendError } from '../../telemetry/routes.ts';
import type { Define } from '../subcommands.ts';
import { runUntilStopped } from '../until-stopped.ts';

/** The port stays open until the process ends, so that it can be watched while it stops. */
async function openToMonitors(app: App, port: number): Promise<void> {
  const routes = new Map(Object.entries(monitoringRoutes(app, () => ({}))));
  const server = createServer((request, response) => {
    const route = routes.get(request.url?.split('?', 1)[0] ?? '');
    if (route) route(request, response);
    else sendError(response, 404, 'NOT_FOUND', `A worker has only ${[...routes.keys()].join(', ')}.`);
  });
  app.core.log.info({ url: await listen(server, app.config.host, port, 'CREWCALL_WORKER_PORT') }, 'Listening');
}

/** A server without its API and without the platforms' inbound connections. */
async function work(app: App): Promise<App> {
  const { core, config } = app;
  if (config.workerPort !== undefined) await openToMonitors(app, config.workerPort);
  core.surfaces.set('web', createWebSurface(core));
  await app.join();
  app.warm().catch((error: unknown) => core.log.warn({ err: error }, 'Could not load the model provider'));
  return app;
}

export const define: Define = (command) => command.action(() => runUntilStopped(work));
