// The same with Vercel's Chat SDK and AI SDK, on in-memory state.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createSlackAdapter } from '@chat-adapter/slack';
import { createMemoryState } from '@chat-adapter/state-memory';
import { serve } from '@hono/node-server';
import { streamText } from 'ai';
import { Chat } from 'chat';

const { ANTHROPIC_BASE_URL, SLACK_API_URL, PORT } = process.env;
const model = createAnthropic({ baseURL: `${ANTHROPIC_BASE_URL}/v1` })('claude-sonnet-4-6');
const slack = createSlackAdapter({ apiUrl: SLACK_API_URL });
const chat = new Chat({ userName: 'bot', adapters: { slack }, state: createMemoryState(), logger: 'warn' });

chat.onNewMention(async (thread, { text }) => {
  await thread.post(streamText({ model, prompt: text, maxOutputTokens: 1024 }).fullStream);
});

await chat.initialize();
serve({
  hostname: '127.0.0.1',
  port: Number(PORT),
  fetch: (request) => chat.webhooks.slack(request, { waitUntil: () => {} }),
});
