import { z } from 'zod';

const url = z.url({ protocol: /^https?$/, error: 'must be an http or https address' });
const PRICE_RULE = 'must be a number of dollars, such as 0.10';
const usd = z.coerce.number(PRICE_RULE).min(0, PRICE_RULE);

export const speechEnvironment = z.object({
  ELEVENLABS_API_KEY: z.string().optional(),
  ELEVENLABS_BASE_URL: url.default('https://api.elevenlabs.io'),
  // ElevenLabs bills in credits, whose price depends on the plan.
  ELEVENLABS_USD_PER_1000_CHARS: usd.default(0.1),
  ELEVENLABS_USD_PER_HOUR: usd.default(0.4),
  GEMINI_API_KEY: z.string().optional(),
  GEMINI_BASE_URL: url.default('https://generativelanguage.googleapis.com'),
  OPENAI_BASE_URL: url.default('https://api.openai.com/v1'),
});

export type SpeechSettings = z.output<typeof speechEnvironment>;
