/** The two ways in which Slack sends an app its events, commands and clicks. */
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { type WebSocket, WebSocketServer } from 'ws';
import { SECRETS } from './server.ts';

export type Kind = 'events_api' | 'slash_commands' | 'interactive';

const FORM = 'application/x-www-form-urlencoded';
const SOCKET_WAIT_MS = 20_000;

export function createHttpTransport() {
  let eventsUrl = '';

  /** Sends any body, correctly signed unless `how` says otherwise. */
  async function post(body: string, how: { type?: string; secret?: string; ageSeconds?: number } = {}) {
    const timestamp = Math.floor(Date.now() / 1000) - (how.ageSeconds ?? 0);
    const hmac = createHmac('sha256', how.secret ?? SECRETS.signingSecret).update(`v0:${timestamp}:${body}`);
    const headers = {
      'content-type': how.type ?? 'application/json',
      'x-slack-request-timestamp': timestamp,
      'x-slack-signature': `v0=${hmac.digest('hex')}`,
    };
    const outgoing = request(eventsUrl, { method: 'POST', headers, agent: false }).on('error', () => {});
    const [response] = await once(outgoing.end(body), 'response');
    return { status: response.statusCode as number, body: await readText(response) };
  }

  /** Resolves with what the acknowledgement carries. Rejects when there is none. */
  async function send(kind: Kind, payload) {
    const fields = kind === 'interactive' ? { payload: JSON.stringify(payload) } : payload;
    const { status, body } = await (kind === 'events_api'
      ? post(JSON.stringify(payload))
      : post(new URLSearchParams(fields).toString(), { type: FORM }));
    if (status !== 200) throw new Error(`Not acknowledged: ${status} ${body}`);
    return body ? JSON.parse(body) : {};
  }

  return { post, send, attach: (baseUrl: string) => void (eventsUrl = `${baseUrl}/slack/events`) };
}

export function createSocketTransport(server) {
  const sockets = new WebSocketServer({ server });
  const acks = new Map<string, (payload) => void>();
  const deaf = new Set<WebSocket>();
  const live = () => [...sockets.clients].filter((socket) => socket.readyState === socket.OPEN && !deaf.has(socket));

  sockets.on('connection', (socket) => {
    transport.opened++;
    socket.on('error', () => {});
    socket.on('message', (data: Buffer) => {
      const { envelope_id, payload } = JSON.parse(data.toString());
      acks.get(envelope_id)?.(payload);
      acks.delete(envelope_id);
    });
    socket.send(JSON.stringify({ type: 'hello' }));
  });

  const transport = {
    /** How many connections the app has ever opened. */
    opened: 0,
    waitForAckMs: SOCKET_WAIT_MS,
    async send(kind: Kind, payload): Promise<any> {
      if (!live().length) await once(sockets, 'connection', { signal: AbortSignal.timeout(SOCKET_WAIT_MS) });
      const envelope_id = randomUUID();
      return new Promise((resolve, reject) => {
        acks.set(envelope_id, resolve);
        setTimeout(() => reject(new Error('Not acknowledged')), transport.waitForAckMs).unref();
        live()
          .at(-1)
          ?.send(JSON.stringify({ type: kind, envelope_id, payload }));
      });
    },
    /** The open connections carry nothing more, not even pongs, and never close. */
    goDeaf() {
      for (const socket of live()) {
        deaf.add(socket);
        socket.pause();
      }
    },
    /** What Slack does every few hours. */
    askToReconnect() {
      for (const socket of live()) socket.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
    },
    drop() {
      for (const socket of sockets.clients) socket.terminate();
    },
  };
  return transport;
}
