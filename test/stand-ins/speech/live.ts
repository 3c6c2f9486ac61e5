/** OpenAI Realtime and Gemini Live on one port. A turn is some loud sound and then a pause. */
import { type WebSocket, WebSocketServer } from 'ws';
import { z } from 'zod';
import { sendJson, serveLoopback } from '../../support/loopback.ts';
import { isLoud, SPEECH, secondsOf } from './sound.ts';

export const LIVE_KEYS = { openai: 'dummy-realtime-key', gemini: 'dummy-gemini-key' };
export const CAPTION = 'On Friday morning.';
const GEMINI_PATH = '/ws/google.ai.generativelanguage.v1beta.GenerativeService.BidiGenerateContent';

const exactly = z.strictObject;
const format = exactly({ type: z.literal('audio/pcm'), rate: z.literal(24_000) });
const event = (type: string, shape = {}) => exactly({ type: z.literal(type), ...shape });

const OPENAI_EVENT = z.union([
  event('session.update', {
    session: event('realtime', {
      instructions: z.string(),
      output_modalities: z.tuple([z.literal('audio')]),
      max_output_tokens: z.int().max(4096),
      truncation: event('retention_ratio', {
        retention_ratio: z.number().max(1),
        token_limits: exactly({ post_instructions: z.int() }),
      }),
      audio: exactly({
        input: exactly({ format, turn_detection: event('server_vad', { create_response: z.boolean() }) }),
        output: exactly({ format, voice: z.string().regex(/^[a-z]+$/) }),
      }),
    }),
  }),
  event('input_audio_buffer.append', { audio: z.base64() }),
  event('conversation.item.create', {
    item: event('message', { role: z.literal('user'), content: z.array(event('input_text', { text: z.string() })) }),
  }),
  event('response.create'),
  event('response.cancel'),
]);

const GEMINI_MESSAGE = z.union([
  exactly({
    setup: exactly({
      model: z.string().startsWith('models/gemini-'),
      systemInstruction: exactly({ parts: z.array(exactly({ text: z.string() })) }),
      generationConfig: exactly({
        responseModalities: z.tuple([z.literal('AUDIO')]),
        maxOutputTokens: z.int(),
        speechConfig: exactly({ voiceConfig: exactly({ prebuiltVoiceConfig: exactly({ voiceName: z.string() }) }) }),
        thinkingConfig: exactly({ thinkingLevel: z.enum(['LOW', 'MEDIUM', 'HIGH']) }).optional(),
      }),
      realtimeInputConfig: z.object({}),
      contextWindowCompression: exactly({ triggerTokens: z.string().regex(/^\d+$/), slidingWindow: exactly({}) }),
      outputAudioTranscription: exactly({}),
    }),
  }),
  exactly({ realtimeInput: exactly({ text: z.string() }) }),
  exactly({
    realtimeInput: exactly({
      audio: exactly({ mimeType: z.string().regex(/^audio\/pcm;rate=\d+$/), data: z.base64() }),
    }),
  }),
]);

export interface LiveSession {
  socket: WebSocket;
  instructions: string;
  voice: string;
  told: string[];
  heardSeconds: number;
  turns: number;
}

/** Calls `onPause` when speech is followed by half a second of quiet. */
function earFor(session: LiveSession, onSpeech: () => void, onPause: () => void) {
  let quietSeconds: number | undefined;
  return (base64: string) => {
    const pcm = Buffer.from(base64, 'base64');
    session.heardSeconds += secondsOf(pcm);
    if (isLoud(pcm)) {
      if (quietSeconds === undefined) onSpeech();
      quietSeconds = 0;
    } else if (quietSeconds !== undefined && (quietSeconds += secondsOf(pcm)) >= 0.5) {
      quietSeconds = undefined;
      onPause();
    }
  };
}

export async function startLive() {
  /** A turn costs $0.016 on gpt-realtime-2.1 and $0.00315 on gemini-3.8-live. While `stalls`, it never ends. */
  const service = { sessions: [] as LiveSession[], violations: [] as string[], stalls: false };
  const delta = SPEECH.toString('base64');

  function openAi(session: LiveSession, send: (message: object) => void) {
    const usage = {
      input_token_details: { text_tokens: 200, audio_tokens: 50, cached_tokens_details: { text_tokens: 0 } },
      output_token_details: { text_tokens: 100, audio_tokens: 175 },
    };
    const hear = earFor(
      session,
      () => send({ type: 'input_audio_buffer.speech_started' }),
      () => send({ type: 'input_audio_buffer.committed' }),
    );
    send({ type: 'session.created' });
    return (message) => {
      if (message.type === 'input_audio_buffer.append') hear(message.audio);
      if (message.type === 'conversation.item.create') session.told.push(message.item.content[0].text);
      if (message.type === 'session.update') {
        const { instructions, audio } = message.session;
        Object.assign(session, { instructions, voice: audio.output.voice });
        send({ type: 'session.updated' });
      }
      if (message.type !== 'response.create') return;
      session.turns++;
      send({ type: 'response.output_audio.delta', delta });
      send({ type: 'response.output_audio_transcript.delta', delta: CAPTION });
      if (!service.stalls) send({ type: 'response.done', response: { status: 'completed', usage } });
    };
  }

  function gemini(session: LiveSession, send: (message: object) => void) {
    const tokens = (text: number, audio: number) => [
      { modality: 'TEXT', tokenCount: text },
      { modality: 'AUDIO', tokenCount: audio },
    ];
    const usageMetadata = {
      promptTokenCount: 400,
      promptTokensDetails: tokens(200, 200),
      responseTokenCount: 200,
      responseTokensDetails: tokens(0, 200),
    };
    function answer() {
      session.turns++;
      const inlineData = { mimeType: 'audio/pcm;rate=24000', data: delta };
      send({ serverContent: { modelTurn: { parts: [{ inlineData }] } } });
      send({ serverContent: { outputTranscription: { text: CAPTION } } });
      if (!service.stalls) send({ serverContent: { turnComplete: true }, usageMetadata });
    }
    const hear = earFor(session, () => {}, answer);
    return ({ setup, realtimeInput }) => {
      if (setup) {
        session.instructions = setup.systemInstruction.parts[0].text;
        session.voice = setup.generationConfig.speechConfig.voiceConfig.prebuiltVoiceConfig.voiceName;
        return send({ setupComplete: {} });
      }
      if (realtimeInput.audio) return hear(realtimeInput.audio.data);
      session.told.push(realtimeInput.text);
      answer();
    };
  }

  const hasGeminiKey = ({ headers }) => headers['x-goog-api-key'] === LIVE_KEYS.gemini;
  const { server, url, close } = await serveLoopback((request, response) => {
    if (hasGeminiKey(request)) return sendJson(response, 200, { models: [] });
    sendJson(response, 400, { error: { message: 'API key not valid.', details: [{ reason: 'API_KEY_INVALID' }] } });
  });
  const verifyClient = ({ req }) =>
    req.url === GEMINI_PATH
      ? hasGeminiKey(req)
      : req.url.startsWith('/v1/realtime?model=gpt-realtime') &&
        req.headers.authorization === `Bearer ${LIVE_KEYS.openai}`;
  const sockets = new WebSocketServer({ server, verifyClient });
  sockets.on('connection', (socket, request) => {
    const session = { socket, instructions: '', voice: '', told: [], heardSeconds: 0, turns: 0 };
    service.sessions.push(session);
    const [provider, schema] = request.url === GEMINI_PATH ? [gemini, GEMINI_MESSAGE] : [openAi, OPENAI_EVENT];
    const receive = provider(session, (message) => socket.send(JSON.stringify(message)));
    socket.on('message', (data: Buffer) => {
      const message = JSON.parse(data.toString());
      if (schema.safeParse(message).success) return receive(message);
      service.violations.push(data.toString().slice(0, 500));
      socket.close(1007, 'Invalid message');
    });
  });

  return Object.assign(service, {
    env: {
      OPENAI_API_KEY: LIVE_KEYS.openai,
      OPENAI_BASE_URL: `${url}/v1`,
      GEMINI_API_KEY: LIVE_KEYS.gemini,
      GEMINI_BASE_URL: url,
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      return close();
    },
  });
}
