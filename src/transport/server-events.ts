import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { readChunks } from './lean-response.ts';

/** A function to feed with the bytes of a server-sent event stream, cut anywhere. */
export function eventReader(onData: (data: string) => void): (chunk: Buffer) => void {
  const decoder = new StringDecoder();
  const parser = createParser({ onEvent: (event) => onData(event.data) });
  return (chunk) => parser.feed(decoder.write(chunk));
}

const BATCH_MS = 100;
const waiting = new Set<() => void>();

/** One timer serves every stream. */
function soon(parse: () => void): void {
  if (waiting.size === 0) {
    setTimeout(() => {
      for (const due of waiting) due();
      waiting.clear();
    }, BATCH_MS);
  }
  waiting.add(parse);
}

/**
 * Calls `onData` for each event, with no promise or stream made for it. While `mayWait`, events are parsed ten times a
 * second rather than one by one, which takes far less CPU. The end of the stream is never held up.
 */
export async function readEvents(
  response: Response,
  onData: (data: string) => void,
  mayWait: () => boolean,
): Promise<void> {
  const feed = eventReader(onData);
  const unparsed: Buffer[] = [];
  let failure: { error: unknown } | undefined;
  function parse(): void {
    try {
      if (unparsed.length > 0) feed(Buffer.concat(unparsed.splice(0)));
    } catch (error) {
      failure ??= { error };
    }
  }
  try {
    await readChunks(response, (chunk) => {
      unparsed.push(chunk);
      if (mayWait()) soon(parse);
      else parse();
      if (failure) throw failure.error;
    });
    parse();
  } finally {
    unparsed.length = 0;
  }
  if (failure) throw failure.error;
}
