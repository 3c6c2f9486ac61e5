import { parentPort } from 'node:worker_threads';
import { CrewcallError, messageOf } from '../../errors.ts';
import type { Limits } from '../../limits.ts';
import { oneLine } from '../../text.ts';
import type { NamedBytes } from '../kinds.ts';
import type { TableQuery } from '../tables/input.ts';
import { extract, inspect, sheetsOf } from './document.ts';
import { writeTable } from './write-table.ts';

// The entry point of the threads that pool.ts starts.

const jobs = {
  inspect,
  extract,
  writeTable,
  recordingSeconds: async (file: NamedBytes) => (await import('../../voice/duration.ts')).recordingSeconds(file),
  async queryTable({ query, ...file }: NamedBytes & { query: TableQuery }, limits: Limits): Promise<string> {
    const { answer } = await import('../tables/answer.ts');
    return answer(await sheetsOf(file, limits, query.delimiter), query);
  },
};

export type Jobs = typeof jobs;

export interface Order {
  job: keyof Jobs;
  input: Parameters<Jobs[keyof Jobs]>[0];
  limits: Limits;
}

export type Report = { result: unknown } | { failure: Pick<CrewcallError, 'code' | 'message'> };

async function report({ job, input, limits }: Order): Promise<Report> {
  try {
    return { result: await jobs[job](input as never, limits) };
  } catch (error) {
    if (error instanceof CrewcallError) return { failure: { code: error.code, message: error.message } };
    const message = `It is damaged or incomplete (${oneLine(messageOf(error), 100)}). Save it again, and send that copy.`;
    return { failure: { code: 'INVALID_INPUT', message } };
  }
}

parentPort?.on('message', (order: Order) => void report(order).then((done) => parentPort?.postMessage(done)));
