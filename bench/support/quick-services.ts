/** A Slack and a Claude that check nothing, so that on two cores the bot is what limits the rate. */
import { createHmac } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { sendJson, serveLoopback } from '../../test/support/loopback.ts';
import { makeCertificate } from './certificate.ts';

/** A bot that is saturated by 1,000 streams can take long to accept a connection. */
const dispatcher = new Agent({ connectTimeout: 120_000 });
const SECRET = 'dummy-signing-secret';
const [FIRST_WORD, LAST_WORD] = ['Firstly', 'finally.'];
export const WORDS = [
  FIRST_WORD,
  ...Array.from({ length: 198 }, (_, index) => (index % 40 === 39 ? '.\n\nThen' : ' timber')),
  ` ${LAST_WORD}`,
];

export interface Pace {
  slackMs: number;
  firstWordMs: number;
  wordMs: number;
  /** Each reply stops for good after this many words. */
  stallAfter?: number;
}

async function writeReply(response, body: string, { firstWordMs, wordMs, stallAfter }: Pace) {
  const { model } = JSON.parse(body);
  const send = (type: string, fields = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  if (firstWordMs) await sleep(firstWordMs);
  const startedAt = performance.now();
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  // Too low a count would be charged at its worst case, and a long suite would reach the monthly limit.
  const usage = { input_tokens: 10, cache_read_input_tokens: Math.ceil(body.length / 4), output_tokens: WORDS.length };
  send('message_start', { message: { id: 'msg_1', type: 'message', role: 'assistant', model, content: [], usage } });
  send('content_block_start', { index: 0, content_block: { type: 'text', text: '' } });
  for (const [index, word] of WORDS.entries()) {
    if (index === stallAfter) return;
    const earlyMs = startedAt + index * wordMs - performance.now();
    if (earlyMs > 0) await sleep(Math.ceil(earlyMs));
    send('content_block_delta', { index: 0, delta: { type: 'text_delta', text: word } });
  }
  send('content_block_stop', { index: 0 });
  send('message_delta', { delta: { stop_reason: 'end_turn' }, usage });
  send('message_stop');
  response.end();
}

/** What ten colleagues said in a thread before the bot was called into it. */
const talkIn = (thread: string) =>
  Array.from({ length: 10 }, (_, index) => ({
    ts: index === 0 ? thread : `${Number.parseInt(thread) + index}${thread.slice(thread.indexOf('.'))}`,
    thread_ts: thread,
    user: `U${index}`,
    text: `We are ${index} lengths of timber short for the roof, and the yard closes early on Friday. `.repeat(2),
  }));

/** With `isDeployed`, both speak TLS, and each mention is the eleventh message of a thread. */
export async function startQuickServices({ isDeployed = false } = {}) {
  const tls = isDeployed ? makeCertificate() : undefined;
  /** By thread, which is also the id given to the reply in it. */
  const open = new Map<string, { shown: string; onShown(isWhole: boolean): void }>();
  let sequence = 0;

  function answerSlack(method: string, body: string) {
    const args = body.startsWith('{') ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
    const ts = args.thread_ts ?? args.ts;
    const reply = method.startsWith('chat.') && open.get(ts);
    if (reply) {
      reply.shown += JSON.stringify([args.markdown_text, args.chunks, args.text, args.blocks]);
      if (reply.shown.includes(FIRST_WORD))
        reply.onShown(!/start|append/.test(method) && reply.shown.includes(LAST_WORD));
    }
    if (method === 'auth.test') return { team_id: 'T1', user_id: 'UBOT', bot_id: 'BBOT', user: 'bot' };
    if (method === 'users.info')
      return { user: { id: args.user, team_id: 'T1', name: 'ada', real_name: 'Ada', profile: {} } };
    if (method === 'conversations.info') return { channel: { id: args.channel, name: 'general', is_channel: true } };
    if (method === 'conversations.replies' && isDeployed) return { messages: talkIn(ts) };
    return { channel: args.channel, ts, messages: [] };
  }

  const server = await serveLoopback(async (incoming, response) => {
    const body = await text(incoming);
    if (incoming.url.startsWith('/v1/messages')) return writeReply(response, body, services.pace);
    if (incoming.url.startsWith('/v1/models')) return sendJson(response, 200, { data: [], has_more: false });
    services.slackCalls++;
    if (services.pace.slackMs) await sleep(services.pace.slackMs);
    sendJson(response, 200, { ok: true, ...answerSlack(incoming.url.split('/').at(-1), body) });
  }, tls);

  async function deliver(botUrl: string, payload: object) {
    const body = JSON.stringify(payload);
    const at = String(Math.floor(Date.now() / 1000));
    const signature = `v0=${createHmac('sha256', SECRET).update(`v0:${at}:${body}`).digest('hex')}`;
    const headers = {
      'content-type': 'application/json',
      'x-slack-request-timestamp': at,
      'x-slack-signature': signature,
    };
    const answer = await request(`${botUrl}/slack/events`, { method: 'POST', headers, body, dispatcher });
    await answer.body.dump();
    return answer.statusCode === 200;
  }

  const services = {
    pace: { slackMs: 0, firstWordMs: 0, wordMs: 0 } as Pace,
    slackCalls: 0,
    env: {
      SLACK_BOT_TOKEN: 'xoxb-dummy',
      SLACK_SIGNING_SECRET: SECRET,
      SLACK_API_URL: `${server.url}/api/`,
      ANTHROPIC_API_KEY: 'sk-ant-dummy',
      ANTHROPIC_BASE_URL: server.url,
      ...(tls && { NODE_EXTRA_CA_CERTS: tls.path }),
    },
    isReady: (botUrl: string) => deliver(botUrl, { type: 'url_verification', challenge: 'ready' }),
    /** Mentions the bot as one of `people`. Resolves, with the time to its first words, once all that will come has. */
    async ask(botUrl: string, people: number): Promise<number> {
      const ts = `${Math.floor(Date.now() / 1000)}.${String(++sequence).padStart(6, '0')}`;
      const thread = isDeployed ? ts.replace(/^\d+/, (seconds) => String(Number(seconds) - 60)) : ts;
      const event = {
        type: 'app_mention',
        ts,
        ...(isDeployed && { thread_ts: thread }),
        channel: 'C1',
        user: `U${sequence % people}`,
        team: 'T1',
        text: '<@UBOT> what should we order?',
      };
      const sentAt = performance.now();
      let firstMs: number | undefined;
      const done = new Promise<void>((resolve) => {
        const onShown = (isWhole: boolean) => {
          firstMs ??= performance.now() - sentAt;
          if (isWhole || services.pace.stallAfter) resolve();
        };
        open.set(thread, { shown: '', onShown });
      });
      if (!(await deliver(botUrl, { type: 'event_callback', team_id: 'T1', event_id: ts, event })))
        throw new Error('A mention was refused.');
      await done;
      open.delete(thread);
      return firstMs!;
    },
    close: server.close,
  };
  return services;
}
