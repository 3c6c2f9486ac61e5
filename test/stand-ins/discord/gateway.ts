/** The gateway: hello, identify, heartbeats, numbered events, and resuming with a replay. */
import { randomUUID } from 'node:crypto';
import { type WebSocket, WebSocketServer } from 'ws';
import { BOT, CHANNEL, GUILD, TOKEN, type World } from './world.ts';

const MESSAGE_CONTENT = 1 << 15;
const OP = { dispatch: 0, heartbeat: 1, identify: 2, voiceState: 4, resume: 6, invalidSession: 9, hello: 10, ack: 11 };
const MAX_REPLAY = 1000;

interface Session {
  socket?: WebSocket;
  intents: number;
  sequence: number;
  log: { s: number }[];
}

export function serveGateway(server, world: World, heartbeatMs: number) {
  const sockets = new WebSocketServer({ server });
  const sessions = new Map<string, Session>();
  const deaf = new WeakSet<WebSocket>();
  const url = world.url.replace('http', 'ws');
  const send = (socket: WebSocket | undefined, payload) =>
    socket && !deaf.has(socket) && socket.send(JSON.stringify(payload));

  function dispatch(session: Session, t: string, d) {
    const isOpen = !d.guild_id || d.author?.id === BOT.id || d.mentions?.some(({ id }) => id === BOT.id);
    const isHidden = t.startsWith('MESSAGE_') && !isOpen && !(session.intents & MESSAGE_CONTENT);
    const payload = {
      op: OP.dispatch,
      t,
      s: ++session.sequence,
      d: isHidden ? { ...d, content: '', attachments: [] } : d,
    };
    if (session.log.push(payload) > MAX_REPLAY) session.log.shift();
    send(session.socket, payload);
  }

  function identify(socket: WebSocket, { token, intents }) {
    gateway.logins++;
    if (token !== TOKEN) return socket.close(4004);
    if (intents & MESSAGE_CONTENT && !world.messageContent) return socket.close(4014);
    const session_id = randomUUID();
    const session = { socket, intents, sequence: 0, log: [] };
    sessions.set(session_id, session);
    const guilds = [{ id: GUILD, unavailable: true }];
    const application = { id: BOT.id, flags: 0 };
    dispatch(session, 'READY', { v: 10, user: BOT, guilds, session_id, resume_gateway_url: url, application });
    const all = [...world.channels.values()].filter((channel) => channel.guild_id === GUILD);
    dispatch(session, 'GUILD_CREATE', {
      ...world.guild,
      unavailable: false,
      members: [world.members.get(BOT.id)],
      channels: all.filter(({ type }) => type !== CHANNEL.thread),
      threads: all.filter(({ type }) => type === CHANNEL.thread),
    });
  }

  function resume(socket: WebSocket, { session_id, seq }) {
    const session = sessions.get(session_id);
    if (!session) return send(socket, { op: OP.invalidSession, d: false });
    session.socket = socket;
    for (const payload of session.log) if (payload.s > seq) send(socket, payload);
    dispatch(session, 'RESUMED', {});
  }

  sockets.on('connection', (socket) => {
    socket.setMaxListeners(0).on('error', () => {});
    socket.on('message', (data) => {
      const { op, d } = JSON.parse((data as Buffer).toString());
      if (op === OP.heartbeat) send(socket, { op: OP.ack });
      if (op === OP.identify) identify(socket, d);
      if (op === OP.voiceState) gateway.onVoiceState(d);
      if (op === OP.resume) resume(socket, d);
    });
    socket.on('close', (code) => {
      for (const [id, session] of sessions) {
        if (session.socket !== socket) continue;
        if (code === 1000) sessions.delete(id);
        session.socket = undefined;
      }
    });
    send(socket, { op: OP.hello, d: { heartbeat_interval: heartbeatMs } });
  });

  world.emit = (type, data) => {
    for (const session of sessions.values()) dispatch(session, type, data);
  };

  const gateway = {
    url,
    logins: 0,
    /** Hears the bot ask to join or leave a voice channel. */
    onVoiceState: (_request: { guild_id: string; channel_id: string | null }) => {},
    isConnected: () => [...sessions.values()].some(({ socket }) => socket),
    /** Resolves once every client has read what was sent so far. */
    async flush() {
      const pong = (socket: WebSocket) =>
        new Promise<void>((resolve) => {
          const done = () => {
            socket.off('pong', done).off('close', done);
            resolve();
          };
          socket.on('pong', done).on('close', done).ping();
        });
      await Promise.all([...sockets.clients].filter((socket) => socket.readyState === socket.OPEN).map(pong));
    },
    /** Breaks the connection. Unless it `canResume`, what happens before the next login is never sent. */
    drop({ canResume = false, code = 0 } = {}) {
      if (!canResume) sessions.clear();
      for (const session of sessions.values()) session.socket = undefined;
      for (const socket of sockets.clients) {
        if (code) socket.close(code);
        else socket.terminate();
      }
    },
    /** Open connections stay open, but carry nothing more. */
    goDeaf() {
      for (const socket of sockets.clients) deaf.add(socket);
    },
  };
  return gateway;
}
