import Anthropic from '@anthropic-ai/sdk';
import { leanFetch } from '../../transport/lean-fetch.ts';
import { toModelError } from '../failures.ts';
import { type Connection, LIST_TIMEOUT_MS, type Provider, withoutDate } from '../provider.ts';
import { streamReply } from '../stream-reply.ts';
import { abilitiesOf } from './abilities.ts';
import { ANTHROPIC, MessageReader } from './reader.ts';
import { buildRequest } from './request.ts';

export function connect({ apiKey, baseUrl }: Connection): Provider {
  const client = new Anthropic({
    apiKey,
    baseURL: baseUrl ?? 'https://api.anthropic.com',
    webhookKey: null,
    fetch: leanFetch,
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });
  let listed: Anthropic.ModelInfo[] = [];
  return {
    async list() {
      try {
        listed = (await client.models.list({ limit: 1000 }, { timeout: LIST_TIMEOUT_MS })).data;
      } catch (error) {
        throw toModelError(ANTHROPIC, error);
      }
      return listed
        .filter(({ lifecycle }) => lifecycle !== 'retired')
        .map(({ id, retires_at }) => ({ id, retiresAt: retires_at ? Date.parse(retires_at) : undefined }));
    },
    open(id) {
      const abilities = abilitiesOf(
        id,
        listed.find((info) => info.id === id || withoutDate(info.id) === id),
      );
      return {
        contextTokens: abilities.contextTokens,
        maxOutputTokens: abilities.maxOutputTokens,
        call: (request, caller) =>
          streamReply(ANTHROPIC, caller.signal, new MessageReader(id, (text) => caller.onText(text)), (options) =>
            client.messages.create(buildRequest(id, abilities, request), options),
          ),
      };
    },
  };
}
