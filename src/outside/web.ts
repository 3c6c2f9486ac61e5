import { decodeText } from '../core/files/decode.ts';
import { OutsideError, type WebRequest } from '../core/ports/outside.ts';
import { asOutsideError, type Network } from './network.ts';

const MAX_REDIRECTS = 5;
/** Deeper than any real page, and shallow enough for the stack. */
const MAX_ELEMENT_DEPTH = 200;

async function pageAsText(html: string, url: URL): Promise<string> {
  const { convert } = await import('html-to-text');
  const pathRewrite = (href: string): string => (URL.canParse(href, url.href) ? new URL(href, url).href : href);
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: MAX_ELEMENT_DEPTH },
    selectors: [
      { selector: 'a', options: { pathRewrite, hideLinkHrefIfSameAsText: true } },
      { selector: 'img', format: 'skip' },
      { selector: 'table', format: 'dataTable', options: { uppercaseHeaderCells: false, maxColumnWidth: 1000 } },
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
    ],
  });
}

async function textOf(response: Response, url: URL): Promise<string | undefined> {
  const bytes = new Uint8Array(await response.arrayBuffer());
  const type = response.headers.get('content-type') ?? '';
  if (/^(?:image|audio|video)\/|\/pdf/i.test(type)) return undefined;
  const text = bytes.length > 0 ? await decodeText(bytes) : '';
  return text && /html/i.test(type) ? pageAsText(text, url) : text;
}

export async function sendRequest(
  network: Network,
  { url: first, method, headers, body, privateHosts, timeoutMs, followsRedirects }: WebRequest,
  stop?: AbortSignal,
): Promise<{ status: number; text: string | undefined }> {
  const fetch = network.fetchFor(privateHosts);
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = stop ? AbortSignal.any([stop, timeout]) : timeout;
  try {
    for (let url = new URL(first), hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const response = await fetch(url, { method, headers: { 'user-agent': 'Crewcall', ...headers }, body, signal });
      const { status } = response;
      const location = followsRedirects && status >= 300 && status < 400 && response.headers.get('location');
      if (!location) return { status, text: await textOf(response, url) };
      await response.body?.cancel();
      url = new URL(location, url);
    }
  } catch (error) {
    stop?.throwIfAborted();
    // Reading `timeout` here also keeps it from being collected while the request is under way.
    throw asOutsideError(timeout.aborted ? timeout.reason : error);
  }
  throw new OutsideError('refused', `It redirects more than ${MAX_REDIRECTS} times.`);
}
