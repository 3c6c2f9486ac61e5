import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import PQueue from 'p-queue';
import { CrewcallError } from '../../errors.ts';
import type { Limits } from '../../limits.ts';
import { startThread } from '../../threads.ts';
import { megabytes } from '../kinds.ts';
import type { Jobs, Order, Report } from './worker.ts';

const THREADS = 2;
/** A thread stays a while, because one question about a file is mostly followed by another. */
const IDLE_MS = 20_000;
const MEMORY_CHECK_MS = 100;

const queue = new PQueue({ concurrency: THREADS });
const idle: { worker: Worker; parseBytes: number; fileName?: string; timer: NodeJS.Timeout }[] = [];

const spawn = ({ parseBytes }: Limits): Worker =>
  startThread('file-worker', new URL('worker.ts', import.meta.url), {
    resourceLimits: { maxOldGenerationSizeMb: parseBytes / 1e6, maxYoungGenerationSizeMb: 96 },
  });

/** A thread keeps the last file that it parsed, so the one that had this file is best. */
function take(limits: Limits, fileName: string | undefined): Worker {
  idle.sort((a, b) => Number(b.fileName === fileName) - Number(a.fileName === fileName));
  const index = idle.findIndex(({ parseBytes }) => parseBytes === limits.parseBytes);
  const [resting] = index < 0 ? [] : idle.splice(index, 1);
  if (!resting) {
    const worker = spawn(limits);
    // A parser can fail after it has answered.
    return worker.on('error', () => retire(worker));
  }
  clearTimeout(resting.timer);
  resting.worker.ref();
  return resting.worker;
}

function retire(worker: Worker): void {
  const index = idle.findIndex((resting) => resting.worker === worker);
  if (index >= 0) idle.splice(index, 1);
  void worker.terminate();
}

const tooHeavy = (what: string): CrewcallError =>
  new CrewcallError('LIMIT_EXCEEDED', `Reading it takes more than the limit of ${what}. Send a smaller part of it.`);

async function runOnThread(order: Order, signal: AbortSignal | undefined): Promise<Report> {
  const { parseSeconds, parseBytes } = order.limits;
  signal?.throwIfAborted();
  const fileName = 'name' in order.input ? order.input.name : undefined;
  const worker = take(order.limits, fileName);
  const guard = new AbortController();
  const outOfMemory = (): CrewcallError => tooHeavy(`${megabytes(parseBytes)} of memory`);
  const deadline = setTimeout(() => guard.abort(tooHeavy(`${parseSeconds} seconds`)), parseSeconds * 1000);
  // A thread's own cap leaves out buffers, which is where a compressed stream unpacks to.
  const maxRss = process.memoryUsage.rss() + parseBytes * THREADS;
  const watch = setInterval(() => process.memoryUsage.rss() > maxRss && guard.abort(outOfMemory()), MEMORY_CHECK_MS);
  const stop = signal ? AbortSignal.any([signal, guard.signal]) : guard.signal;
  try {
    worker.postMessage(order);
    const [report] = (await once(worker, 'message', { signal: stop })) as [Report];
    worker.unref();
    idle.push({ worker, parseBytes, fileName, timer: setTimeout(retire, IDLE_MS, worker).unref() });
    return report;
  } catch (error) {
    retire(worker);
    stop.throwIfAborted();
    throw (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY' ? outOfMemory() : error;
  } finally {
    clearTimeout(deadline);
    clearInterval(watch);
  }
}

/** Does one job on a file, off the event loop and within the limits on time and memory. */
export async function parse<Name extends keyof Jobs>(
  limits: Limits,
  job: Name,
  input: Parameters<Jobs[Name]>[0],
  signal?: AbortSignal,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  const report = await queue.add(() => runOnThread({ job, input, limits }, signal), { signal });
  if ('failure' in report) throw new CrewcallError(report.failure.code, report.failure.message);
  return report.result as Awaited<ReturnType<Jobs[Name]>>;
}
