import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { asLean } from './lean-response.ts';

/** A function to feed with the bytes of a server-sent event stream, cut anywhere. */
export function eventReader(onData: (data: string) => void): (chunk: Buffer) => void {
  const decoder = new StringDecoder();
  const parser = createParser({ onEvent: (event) => onData(event.data) });
  return (chunk) => parser.feed(decoder.write(chunk));
}

/** Waking for every token of this many streams would take most of the process's time. */
const CROWD = 16;
const REST_MS = 100;

let openStreams = 0;

/** Collects jobs, and does them all at one time that `schedule` chooses. */
function batched(schedule: (run: () => void) => unknown): (job: () => void) => void {
  let jobs = new Set<() => void>();
  function run(): void {
    const due = jobs;
    jobs = new Set();
    for (const job of due) job();
  }
  return (job) => {
    if (jobs.size === 0) schedule(run);
    jobs.add(job);
  };
}

const afterReads = batched(setImmediate);
const afterRest = batched((run) => setTimeout(run, REST_MS));

/**
 * Calls `onData` for each event, with no promise or stream made for it. In a crowd, a stream that `mayWait` is read ten
 * times a second rather than as each token comes, so its end is seen up to a tenth of a second late.
 */
export async function readEvents(
  response: Response,
  onData: (data: string) => void,
  mayWait: () => boolean,
): Promise<void> {
  const lean = asLean(response);
  const feed = eventReader(onData);
  const unparsed: Buffer[] = [];
  let failure: { error: unknown } | undefined;
  function parse(): void {
    if (unparsed.length === 0) return;
    try {
      feed(Buffer.concat(unparsed.splice(0)));
      if (openStreams > CROWD && mayWait()) afterRest(lean.rest());
    } catch (error) {
      failure ??= { error };
      lean.drop(error);
    }
  }
  openStreams++;
  try {
    await lean.read((chunk) => {
      if (unparsed.push(chunk) === 1) afterReads(parse);
    });
    parse();
  } finally {
    openStreams--;
    unparsed.length = 0;
  }
  if (failure) throw failure.error;
}
