import { Agent, type Dispatcher } from 'undici';
import { LeanResponse } from './lean-response.ts';

export { readChunks } from './lean-response.ts';

const IDLE_TIMEOUT_MS = 300_000;
const KEEP_ALIVE_MS = 30_000;
const MAX_RESPONSE_BYTES = 256 * 1024 * 1024;

/** A connection that failed, broke or fell silent. */
export class NetworkError extends TypeError {
  /** False when no connection was made, so the server cannot have acted. */
  readonly wasSent: boolean;

  constructor(host: string, wasSent: boolean, cause: NodeJS.ErrnoException) {
    super(`${wasSent ? 'Lost the connection' : 'Could not connect'} to ${host} (${cause.code ?? cause.message}).`, {
      cause,
    });
    this.wasSent = wasSent;
  }
}

/** Ties one request's events to the promise of its response, and then to the response's body. */
class Exchange implements Dispatcher.DispatchHandler {
  readonly #url: URL;
  readonly #signal: AbortSignal | null | undefined;
  readonly #resolve: (response: LeanResponse) => void;
  readonly #reject: (error: unknown) => void;
  #controller: Dispatcher.DispatchController | undefined;
  #response: LeanResponse | undefined;

  constructor(
    url: URL,
    signal: AbortSignal | null | undefined,
    resolve: (response: LeanResponse) => void,
    reject: (error: unknown) => void,
  ) {
    this.#url = url;
    this.#signal = signal;
    this.#resolve = resolve;
    this.#reject = reject;
    signal?.addEventListener('abort', this);
  }

  /** The signal's listener. There is no controller yet while the connection is being made. */
  handleEvent(): void {
    this.#reject(this.#signal?.reason);
    this.#controller?.abort(new Error('The request was aborted.'));
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#signal?.aborted) this.handleEvent();
  }

  onResponseStart(
    controller: Dispatcher.DispatchController,
    status: number,
    headers: Record<string, string | string[] | undefined>,
    statusText = '',
  ): void {
    if (status < 200) return;
    this.#response = new LeanResponse({ url: this.#url.href, status, statusText, headers }, controller);
    this.#resolve(this.#response);
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    this.#response?.push(chunk);
  }

  onResponseEnd(): void {
    this.#signal?.removeEventListener('abort', this);
    this.#response?.end();
  }

  onResponseError(_: unknown, cause: Error): void {
    this.#signal?.removeEventListener('abort', this);
    const wasSent = this.#controller !== undefined;
    const error = this.#signal?.aborted ? this.#signal.reason : new NetworkError(this.#url.host, wasSent, cause);
    if (this.#response) this.#response.end(error);
    else this.#reject(error);
  }
}

function plainHeaders(given: RequestInit['headers']): Record<string, string> {
  const pairs = given && Symbol.iterator in given ? (given as Iterable<[string, string]>) : Object.entries(given ?? {});
  const headers: Record<string, string> = {};
  for (const [name, value] of pairs) headers[name.toLowerCase()] = String(value);
  return headers;
}

/** Forms and blobs are rare, so the platform encodes them, and names their type. */
async function encodeBody(body: RequestInit['body'], headers: Record<string, string>): Promise<Uint8Array> {
  const encoded = new Response(body);
  const type = encoded.headers.get('content-type');
  if (type) headers['content-type'] ??= type;
  return new Uint8Array(await encoded.arrayBuffer());
}

/** A request fails once the server has been silent for `idleTimeoutMs`, before its headers or within its body. */
export function createLeanFetch(idleTimeoutMs = IDLE_TIMEOUT_MS): typeof fetch {
  const agent = new Agent({
    keepAliveTimeout: KEEP_ALIVE_MS,
    headersTimeout: idleTimeoutMs,
    bodyTimeout: idleTimeoutMs,
    maxResponseSize: MAX_RESPONSE_BYTES,
  });
  return async (input, { method = 'GET', headers: given, body: content, signal } = {}) => {
    if (typeof input !== 'string' && !(input instanceof URL)) throw new TypeError('Pass a URL, not a Request.');
    const url = new URL(input);
    const headers = plainHeaders(given);
    const isEncoded = content == null || typeof content === 'string' || content instanceof Uint8Array;
    const body = isEncoded ? content : await encodeBody(content, headers);
    signal?.throwIfAborted();
    const request = {
      origin: url.origin,
      path: url.pathname + url.search,
      method: method.toUpperCase(),
      headers,
      body,
    };
    const response = await new Promise<LeanResponse>((resolve, reject) => {
      agent.dispatch(request, new Exchange(url, signal, resolve, reject));
    });
    return response as unknown as Response;
  };
}

/**
 * A `fetch` for API clients, without the web streams that take a third of a streaming bot's CPU. It follows no
 * redirects and asks for no compression. Read a response with `text`, `json`, `arrayBuffer` or `readChunks`.
 */
export const leanFetch: typeof fetch = createLeanFetch();
