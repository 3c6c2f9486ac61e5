import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { readChunks } from './lean-response.ts';

/** A function to feed with the bytes of a server-sent event stream, cut anywhere. */
export function eventReader(onData: (data: string) => void): (chunk: Buffer) => void {
  const decoder = new StringDecoder();
  const parser = createParser({ onEvent: (event) => onData(event.data) });
  return (chunk) => parser.feed(decoder.write(chunk));
}

/** Calls `onData` straight from the socket's callback: no promise or stream is made for an event. */
export const readEvents = (response: Response, onData: (data: string) => void): Promise<void> =>
  readChunks(response, eventReader(onData));
