/** A voice server: a WebSocket over TLS, and encrypted RTP over UDP. Unlike Discord's, it does without DAVE. */
import { execFileSync } from 'node:child_process';
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import OpusScript from 'opusscript';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Discord } from '../discord.ts';
import { piecesOf } from '../speech/sound.ts';
import { BOT, GUILD, IDS } from './world.ts';

const OP = { identify: 0, select: 1, ready: 2, heartbeat: 3, session: 4, speaking: 5, ack: 6, hello: 8 };
const MODE = 'aead_aes256_gcm_rtpsize';
const TOKEN = 'dummy-voice-token';
const DISCOVERY_BYTES = 74;
const RTP_VERSION = 0x80;

function makeCertificate(folder: string) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const options = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=voice -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...options.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  return { path: cert, key: readFileSync(key), cert: readFileSync(cert) };
}

export async function startVoiceServer({ world, gateway }: Discord, folder: string) {
  const certificate = makeCertificate(folder);
  const https = createServer(certificate).listen(0, '127.0.0.1');
  const udp = createSocket('udp4').bind(0, '127.0.0.1');
  await Promise.all([once(https, 'listening'), once(udp, 'listening')]);
  const key = randomBytes(32);
  const ivOf = (nonce: Buffer) => Buffer.concat([nonce, Buffer.alloc(8)]);
  const codec = new OpusScript(48_000, 2);
  const played: Buffer[] = [];
  let bot: { socket?: WebSocket; port?: number } = {};
  const send = (op: number, d: object) => bot.socket?.send(JSON.stringify({ op, d }));

  function move(user: string, channel: string | null) {
    const member = world.members.get(user);
    world.emit('VOICE_STATE_UPDATE', { guild_id: GUILD, channel_id: channel, user_id: user, session_id: 's1', member });
  }

  gateway.onVoiceState = ({ channel_id }) => {
    service.channel = channel_id;
    move(BOT.id, channel_id);
    const endpoint = `127.0.0.1:${(https.address() as AddressInfo).port}`;
    if (channel_id) world.emit('VOICE_SERVER_UPDATE', { guild_id: GUILD, token: TOKEN, endpoint });
  };

  const sockets = new WebSocketServer({ server: https }).on('connection', (socket) => {
    bot = { socket };
    socket.on('message', (data: Buffer, isBinary) => {
      const { op, d } = isBinary ? ({} as any) : JSON.parse(data.toString());
      if (op === OP.identify && (d.token !== TOKEN || d.session_id !== 's1')) return socket.close(4004);
      if (op === OP.identify) send(OP.ready, { ssrc: 1, ip: '127.0.0.1', port: udp.address().port, modes: [MODE] });
      if (op === OP.select) send(OP.session, { mode: MODE, secret_key: [...key], dave_protocol_version: 0 });
      if (op === OP.heartbeat) send(OP.ack, { t: d.t });
    });
    send(OP.hello, { heartbeat_interval: 30_000 });
  });

  udp.on('message', (packet, { port }) => {
    bot.port = port;
    if (packet[0] === RTP_VERSION && packet.length > 32) {
      const decipher = createDecipheriv('aes-256-gcm', key, ivOf(packet.subarray(-4)));
      decipher.setAAD(packet.subarray(0, 12)).setAuthTag(packet.subarray(-20, -4));
      played.push(codec.decode(Buffer.concat([decipher.update(packet.subarray(12, -20)), decipher.final()])));
    } else if (packet.length === DISCOVERY_BYTES) {
      packet.writeUInt16BE(2, 0);
      packet.write('127.0.0.1', 8);
      packet.writeUInt16BE(port, DISCOVERY_BYTES - 2);
      udp.send(packet, port, '127.0.0.1');
    }
  });

  const service = {
    env: { NODE_EXTRA_CA_CERTS: certificate.path },
    /** Where the bot has asked to be. */
    channel: null as string | null,
    /** What the bot has played, as 20 ms pieces of 48 kHz stereo. */
    played,
    move,
    /** Sends 24 kHz mono as Discord would: in 48 kHz stereo Opus. */
    async speak(person: keyof typeof IDS, pcm: Buffer) {
      const ssrc = Number(IDS[person].slice(-3)) + 1;
      send(OP.speaking, { user_id: IDS[person], ssrc, speaking: 1 });
      for (const [sequence, piece] of piecesOf(pcm).entries()) {
        await sleep(20);
        const frame = Buffer.alloc(960 * 4);
        for (let at = 0; at < piece.length; at += 2) frame.fill(piece.subarray(at, at + 2), at * 4, at * 4 + 8);
        const header = Buffer.from([RTP_VERSION, 0x78, ...Buffer.alloc(10)]);
        header.writeUInt16BE(sequence, 2);
        header.writeUInt32BE(ssrc, 8);
        const nonce = randomBytes(4);
        const cipher = createCipheriv('aes-256-gcm', key, ivOf(nonce)).setAAD(header);
        const sealed = [cipher.update(codec.encode(frame, 960)), cipher.final(), cipher.getAuthTag()];
        udp.send(Buffer.concat([header, ...sealed, nonce]), bot.port, '127.0.0.1');
      }
    },
    async close() {
      for (const socket of sockets.clients) socket.terminate();
      https.close();
      udp.close();
    },
  };
  return service;
}
