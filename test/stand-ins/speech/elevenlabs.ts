/** ElevenLabs: voices in pages, speech and transcription. It hears whether a WAV has a voice in it, but not the words. */
import { buffer, json } from 'node:stream/consumers';
import { parseBuffer } from 'music-metadata';
import { sendJson, serveLoopback } from '../../support/loopback.ts';
import { fixture, isLoud, SPEECH } from './sound.ts';

export const ELEVENLABS_KEY = 'dummy-elevenlabs-key';
export const VOICES = [
  { voice_id: 'v_roger', name: 'Roger - Laid-Back, Casual' },
  { voice_id: 'v_sarah', name: 'Sarah' },
  { voice_id: 'v_otto', name: 'Otto' },
];
const SOUNDS = { mp3_44100_128: fixture('answer.mp3'), pcm_24000: SPEECH };

export async function startElevenLabs() {
  const service = {
    /** What the next recordings with a voice in them say. The last one repeats. */
    words: ['When is the concrete due?'],
    heard: [] as { name: string; seconds: number }[],
    spoken: [] as { voice: string; text: string; format: string }[],
    violations: [] as string[],
    /** Runs before speech is made. It may return a refusal. */
    beforeSpeech: (): Promise<void> | [status: number, code: string] | undefined => undefined,
  };
  const refuse = (response, status: number, code: string) =>
    sendJson(response, status, { detail: { status: code, message: code.replaceAll('_', ' ') } });
  const violation = (response, rule: string) => {
    service.violations.push(rule);
    sendJson(response, 422, { detail: [{ msg: rule }] });
  };

  function voices(response, query: URLSearchParams) {
    if (Number(query.get('page_size')) > 100) return violation(response, 'a page holds at most 100 voices');
    const isFirst = !query.has('next_page_token');
    const page = isFirst ? VOICES.slice(0, 2) : VOICES.slice(2);
    sendJson(response, 200, { voices: page, has_more: isFirst, next_page_token: isFirst ? 'more' : null });
  }

  async function speak(request, response, voice: string, format: string) {
    const { text, model_id } = (await json(request)) as any;
    if (request.headers['content-type'] !== 'application/json') return violation(response, 'speech takes JSON');
    if (!text || !model_id?.startsWith('eleven_') || !SOUNDS[format])
      return violation(response, 'text, model or format');
    if (!VOICES.some(({ voice_id }) => voice_id === voice)) return refuse(response, 404, 'voice_not_found');
    service.spoken.push({ voice, text, format });
    const refusal = await service.beforeSpeech();
    if (refusal) return refuse(response, ...refusal);
    response.writeHead(200, { 'content-type': 'audio/mpeg' }).end(SOUNDS[format]);
  }

  async function transcribe(request, response) {
    const headers = { 'content-type': request.headers['content-type'] };
    const form = await new Response(await buffer(request), { headers }).formData();
    const file = form.get('file');
    if (form.get('model_id') !== 'scribe_v2' || !(file instanceof File)) return violation(response, 'model and file');
    const bytes = Buffer.from(await file.arrayBuffer());
    const { duration: seconds, container } = (await parseBuffer(bytes, undefined, { duration: true })).format;
    if (!seconds) return refuse(response, 400, 'invalid_content');
    service.heard.push({ name: file.name, seconds });
    const hasVoice = container !== 'WAVE' || isLoud(bytes.subarray(44));
    const text = hasVoice ? (service.words.length > 1 ? service.words.shift() : service.words[0]) : '';
    sendJson(response, 200, { language_code: 'eng', text, words: [], audio_duration_secs: seconds });
  }

  const { url, close } = await serveLoopback((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    const route = `${request.method} ${pathname}`;
    if (request.headers['xi-api-key'] !== ELEVENLABS_KEY) return refuse(response, 401, 'invalid_api_key');
    if (route === 'GET /v2/voices') return voices(response, searchParams);
    if (route === 'POST /v1/speech-to-text') return transcribe(request, response);
    const voice = /^POST \/v1\/text-to-speech\/(\w+)\/stream$/.exec(route)?.[1];
    if (voice) return speak(request, response, voice, searchParams.get('output_format') ?? '');
    return violation(response, `there is no ${route}`);
  });
  return Object.assign(service, { env: { ELEVENLABS_API_KEY: ELEVENLABS_KEY, ELEVENLABS_BASE_URL: url }, close });
}
