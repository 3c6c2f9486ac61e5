import { getEventListeners } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createLeanFetch, leanFetch, readChunks } from '../../src/http-client/lean-fetch.ts';
import { sendJson, serveLoopback } from '../support/loopback.ts';

async function serve(handler) {
  const server = await serveLoopback(handler);
  onTestFinished(server.close);
  return server;
}

const echo = async (request, response) =>
  sendJson(response, 200, {
    url: request.url,
    type: request.headers['content-type'],
    body: (await buffer(request)).toString(),
    port: request.socket.remotePort,
  });

describe('leanFetch', () => {
  it.each([
    ['text', '14 m²', '14 m²'],
    ['bytes', new TextEncoder().encode('14 m²'), '14 m²'],
    ['a long text', 'm²'.repeat(100_000), 'm²'.repeat(100_000)],
    ['a query', new URLSearchParams({ a: 'b c' }), 'a=b+c'],
  ])('sends %s', async (_, body, sent) => {
    const { url } = await serve(echo);
    const response = await leanFetch(`${url}/path?x=1`, { method: 'post', body });
    expect(response.headers.get('Content-Type')).toBe('application/json');
    expect(await response.json()).toMatchObject({ url: '/path?x=1', body: sent });
  });

  it('sends a form with its boundary', async () => {
    const { url } = await serve(echo);
    const body = new FormData();
    body.set('file', new Blob(['hello']), 'a.txt');
    const sent = await (await leanFetch(url, { method: 'POST', body })).json();
    expect(sent.body).toContain(sent.type.split('boundary=')[1]);
    expect(sent.body).toContain('hello');
  });

  it("takes a key from the URL, and does not blame the network for a header that can't be sent", async () => {
    const { url } = await serve((request, response) => response.end(request.headers.authorization));
    const response = await leanFetch(url.replace('//', '//me:p%40ss@'));
    expect(await response.text()).toBe(`Basic ${btoa('me:p@ss')}`);
    const error = await leanFetch(url, { headers: { 'x-key': 'secret\n' } }).catch((error) => error);
    expect(error).not.toHaveProperty('wasSent');
    expect(error.message).toMatch(/cannot be sent: invalid x-key header\.$/);
  });

  it('reads the headers of a server that writes a file name in UTF-8', async () => {
    const { url } = await serve(({ socket }) =>
      socket.end('HTTP/1.1 200 OK\r\ncontent-disposition: inline; filename="見積.pdf"\r\ncontent-length: 0\r\n\r\n'),
    );
    const { headers } = await leanFetch(url);
    expect(Buffer.from(headers.get('content-disposition')!, 'latin1').toString()).toContain('見積.pdf');
  });

  it('waits past an early hint for the real answer', async () => {
    const { url } = await serve((_, response) =>
      response.writeEarlyHints({ link: '</a>; rel=preload' }, () => response.end('done')),
    );
    expect(await (await leanFetch(url)).text()).toBe('done');
  });

  it('does not send a request that was aborted while it was connecting', async () => {
    const seen: string[] = [];
    const { url } = await serve((request, response) => response.end(String(seen.push(request.url))));
    const stop = new AbortController();
    const sending = leanFetch(`${url}/aborted`, { signal: stop.signal });
    process.nextTick(() => stop.abort('stopped'));
    await expect(sending).rejects.toBe('stopped');
    await (await leanFetch(`${url}/next`)).text();
    expect(seen).toEqual(['/next']);
  });

  it('does not take a slow upload for silence', async () => {
    const { url } = await serve(async (request, response) => {
      const slowUntil = performance.now() + 2500;
      let size = 0;
      for await (const chunk of request) {
        size += chunk.length;
        if (performance.now() < slowUntil) await sleep(5);
      }
      response.end(String(size));
    });
    const response = await createLeanFetch(1000)(url, { method: 'POST', body: Buffer.alloc(80_000_000) });
    expect(await response.text()).toBe('80000000');
  });

  it('reuses connections and leaves no listener on the signal', async () => {
    const { url } = await serve(echo);
    const { signal } = new AbortController();
    const ports = new Set();
    for (let i = 0; i < 12; i++) ports.add((await (await leanFetch(url, { signal })).json()).port);
    expect(ports.size).toBeLessThanOrEqual(2);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  it('leaves a redirect to a caller that asks for it', async () => {
    const { url } = await serve((_, response) => response.writeHead(302, { location: '/next' }).end());
    expect(await leanFetch(url, { redirect: 'manual' })).toMatchObject({ status: 302, ok: false });
  });

  it('fails with the reason of an abort, before the headers and within the body', async () => {
    const { url } = await serve((request, response) => request.url === '/body' && response.write('a'));
    const stop = new AbortController();
    const waiting = leanFetch(url, { signal: stop.signal }).catch((error) => error);
    const reading = (await leanFetch(`${url}/body`, { signal: stop.signal })).text().catch((error) => error);
    stop.abort('stopped');
    expect([await waiting, await reading]).toEqual(['stopped', 'stopped']);
  });

  it('tells a server that was never reached from one that hung up', async () => {
    const server = await serveLoopback((_, response) => response.destroy());
    await expect(leanFetch(server.url)).rejects.toMatchObject({ wasSent: true });
    await server.close();
    await expect(leanFetch(server.url)).rejects.toMatchObject({ wasSent: false });
  });

  it('gives up on a stalled body', async () => {
    const { url } = await serve((_, response) => response.write('a'));
    await expect(createLeanFetch(200)(url).then((response) => response.text())).rejects.toThrow(/TIMEOUT/);
  });

  it('drops the connection when the reader throws', async () => {
    let isClosed = false;
    const { url } = await serve((_, response) => response.on('close', () => (isClosed = true)).write('a'));
    const reading = readChunks(await leanFetch(url), () => {
      throw new Error('too big');
    });
    await expect(reading).rejects.toThrow('too big');
    await expect.poll(() => isClosed).toBe(true);
  });
});
