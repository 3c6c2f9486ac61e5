import type { Config } from '../config.ts';
import type { Core } from '../core/core.ts';
import type { Metrics } from './metrics.ts';

export interface Telemetry {
  metrics: Metrics | undefined;
  close(): Promise<void>;
}

/** Adds the observers that the settings ask for. Nothing is loaded for the others. */
export async function startTelemetry(core: Core, { metricsToken, tracesUrl }: Config): Promise<Telemetry> {
  const metrics = metricsToken ? new (await import('./metrics.ts')).Metrics(core) : undefined;
  const traces = tracesUrl ? new (await import('./traces.ts')).Traces(core, tracesUrl) : undefined;
  core.observers.push(...[metrics, traces].filter((observer) => observer !== undefined));
  return { metrics, close: async () => traces?.close() };
}
