import { type Model, ModelError, type ModelReply } from '../core/ports/models.ts';
import { readEvents } from '../transport/server-events.ts';
import { toModelError, type Vendor } from './failures.ts';

/** Builds one reply from a provider's events. */
export interface ReplyReader {
  read(data: string): void;
  /** Undefined until the provider has said that the reply is whole. */
  finish(): ModelReply | undefined;
}

/** The SDK sends the request; its events are read raw, as the SDKs' own streams cost several promises a token. */
export async function streamReply(
  vendor: Vendor,
  caller: Parameters<Model['call']>[1],
  readerFor: (onText: (delta: string) => void) => ReplyReader,
  send: (options: { signal: AbortSignal }) => { asResponse(): Promise<Response> },
): Promise<ModelReply> {
  const { signal } = caller;
  signal.throwIfAborted();
  // Only the first words are urgent.
  let hasSpoken = false;
  const reader = readerFor((delta) => {
    hasSpoken ||= delta.trim() !== '';
    caller.onText(delta);
  });
  // The SDKs leave their listeners on a signal, so each call gets one of its own.
  const call = new AbortController();
  const abort = (): void => call.abort();
  signal.addEventListener('abort', abort);
  try {
    const response = await send({ signal: call.signal }).asResponse();
    await readEvents(
      response,
      (data) => reader.read(data),
      () => hasSpoken,
    );
    const reply = reader.finish();
    if (reply) return reply;
    throw new ModelError('busy', `The reply from ${vendor.name} broke off.`, { mayHaveCost: true });
  } catch (error) {
    signal.throwIfAborted();
    throw toModelError(vendor, error);
  } finally {
    signal.removeEventListener('abort', abort);
  }
}
