import { z } from 'zod';
import { agentSchema } from '../../commands/agents/find.ts';
import { openVoiceSession, voiceSchema } from '../../commands/voice/calls.ts';
import { sampleVoice } from '../../commands/voice/voices.ts';
import { defineEndpoint, type Endpoint } from '../http/endpoint.ts';

const session = defineEndpoint({
  method: 'POST',
  path: '/api/agents/:id/voice-sessions',
  summary: 'Start a live call with an agent.',
  details: [
    'Within a minute, open a WebSocket to socketPath with the ticket as its subprotocol.',
    'Binary messages are sound, both ways: 16-bit little-endian mono at 24 kHz. Text messages are JSON notices.',
  ],
  permission: 'chat',
  input: z.strictObject({ id: agentSchema, voice: voiceSchema.optional().describe("One of the provider's voices.") }),
  status: 201,
  handle: (call, { id, voice }) => openVoiceSession(call, id, voice),
});

const sample = defineEndpoint({
  method: 'POST',
  path: '/api/voice-samples',
  summary: 'Hear a sentence in an ElevenLabs voice.',
  permission: 'agents write',
  input: z.strictObject({ voice: voiceSchema.optional().describe("A name or an id. By default the account's first.") }),
  produces: 'audio/mpeg',
  async handle(call, { voice }, c) {
    const mp3 = await sampleVoice(call, voice, c.req.raw.signal);
    return c.body(mp3 as Uint8Array<ArrayBuffer>, 200, { 'content-type': 'audio/mpeg' });
  },
});

export const voiceEndpoints: Endpoint[] = [session, sample];
