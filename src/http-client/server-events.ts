import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { LeanResponse, readChunks } from './lean-response.ts';

/** A function to feed with the bytes of a server-sent event stream, cut anywhere. */
export function eventReader(onData: (data: string) => void): (chunk: Buffer) => void {
  const decoder = new StringDecoder();
  const parser = createParser({ onEvent: (event) => onData(event.data) });
  return (chunk) => parser.feed(decoder.write(chunk));
}

/** Waking for every token of this many streams would take most of the process's time. */
const CROWD = 16;
const REST_MS = 150;
/** Streams wake in shifts: together, to share the cost of waking, but not so many that they hold up a first word. */
const STREAMS_IN_A_SHIFT = 64;

let openStreams = 0;

const unparsedStreams: (() => void)[] = [];

/** One read of a socket can bring hundreds of chunks, which are parsed far quicker together. */
function afterReads(parse: () => void): void {
  if (unparsedStreams.push(parse) > 1) return;
  setImmediate(() => {
    for (const due of unparsedStreams.splice(0)) due();
  });
}

function afterRest(resume: () => void): void {
  const shiftMs = REST_MS / Math.ceil(openStreams / STREAMS_IN_A_SHIFT);
  setTimeout(resume, Math.ceil(REST_MS - (Date.now() % shiftMs)));
}

/**
 * Calls `onData` for each event, with no promise or stream made for it. In a crowd, a stream that `mayWait` is read once
 * in `REST_MS` rather than as each token comes, so its end is seen up to that much late.
 */
export async function readEvents(
  response: Response,
  onData: (data: string) => void,
  mayWait: () => boolean,
): Promise<void> {
  const feed = eventReader(onData);
  // An SDK may have made a response of its own, as Bedrock's does of AWS's binary stream.
  if (!(response instanceof LeanResponse)) return readChunks(response, feed);
  const lean = response;
  const unparsed: Buffer[] = [];
  const parse = (): void => feed(Buffer.concat(unparsed.splice(0)));
  let isResting = false;
  function rest(): void {
    const resume = lean.rest();
    isResting = true;
    afterRest(() => {
      isResting = false;
      // A pause lets one more chunk through.
      if (unparsed.length > 0) afterReads(parseAndRest);
      resume();
    });
  }
  function parseAndRest(): void {
    if (unparsed.length === 0) return;
    try {
      parse();
      if (openStreams > CROWD && mayWait()) rest();
    } catch (error) {
      lean.drop(error);
    }
  }
  openStreams++;
  try {
    await lean.read((chunk) => {
      if (unparsed.push(chunk) === 1 && !isResting) afterReads(parseAndRest);
    });
    parse();
  } catch (error) {
    // What came just before a break still says what the call has cost.
    parse();
    throw error;
  } finally {
    openStreams--;
    unparsed.length = 0;
  }
}
