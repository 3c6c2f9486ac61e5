import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Core } from '../../core/core.ts';
import type { Switchboard } from './switchboard.ts';

const CALL_PATH = /^\/api\/voice-sessions\/(\w+)$/;

/** Some clients offer HTTP/2 with every request. Node hands those here too, so they go back in without the offer. */
function declineUpgrade(server: Server, request: IncomingMessage, socket: Duplex, head: Buffer): void {
  const headers = Object.entries(request.headersDistinct).flatMap(([name, values = []]) =>
    name === 'upgrade' ? [] : values.map((value) => `${name}: ${value}`),
  );
  const lines = [`${request.method} ${request.url} HTTP/${request.httpVersion}`, ...headers, '', ''];
  socket.unshift(Buffer.concat([Buffer.from(lines.join('\r\n'), 'latin1'), head]));
  server.emit('connection', socket);
}

/** Takes browser calls on `server`, loading their code for the first. Returns a function that ends them all. */
export function acceptCalls(server: Server, core: Core): () => Promise<void> {
  let loading: Promise<Switchboard> | undefined;
  server.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    const callId = CALL_PATH.exec(request.url ?? '')?.[1];
    if (!callId) return declineUpgrade(server, request, socket, head);
    socket.on('error', () => socket.destroy());
    loading ??= import('./switchboard.ts').then(({ Switchboard }) => new Switchboard(core));
    loading
      .then((switchboard) => switchboard.answer(callId, request, socket, head))
      .catch((error: unknown) => {
        core.log.error({ err: error }, 'Could not take a call');
        socket.destroy();
      });
  });
  return async () => (await loading)?.close();
}
