import { exchange } from './exchange.ts';
import { MAX_REDIRECTS, type Outgoing, REDIRECT_STATUSES, redirected } from './redirects.ts';

export { NetworkError } from './exchange.ts';
export { readChunks } from './lean-response.ts';

const IDLE_TIMEOUT_MS = 300_000;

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
  return async function send(input, init = {}): Promise<Response> {
    if (typeof input !== 'string' && !(input instanceof URL)) {
      const { url, method, headers, body, signal, redirect } = new Request(input, init);
      return send(url, { method, headers, body, signal, redirect });
    }
    const { method = 'GET', body: content, signal, redirect = 'follow' } = init;
    const headers = plainHeaders(init.headers);
    const isEncoded = content == null || typeof content === 'string' || content instanceof Uint8Array;
    const body = isEncoded ? content : await encodeBody(content, headers);
    let request: Outgoing = { url: new URL(input), method, headers, body };
    for (let hops = 0; ; hops++) {
      const response = await exchange(request, idleTimeoutMs, signal);
      response.redirected = hops > 0;
      const location =
        redirect !== 'manual' && REDIRECT_STATUSES.has(response.status) && response.headers.get('location');
      if (!location) return response;
      response.drop(undefined);
      if (redirect === 'error' || hops === MAX_REDIRECTS)
        throw new TypeError(`${request.url.host} redirects too often.`);
      request = redirected(request, response.status, location);
    }
  };
}

/**
 * A `fetch` that makes a web stream only for a caller that reads `body`: those take a third of a streaming bot's CPU.
 * It asks for no compression, but unpacks what comes packed.
 */
export const leanFetch: typeof fetch = createLeanFetch();
