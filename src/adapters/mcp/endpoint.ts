import { createMcpHandler } from '@modelcontextprotocol/server';
import { siteUrlOf } from '../../commands/console/credentials.ts';
import type { WebContext } from '../http/context.ts';
import { bearerOf } from '../http/credentials.ts';
import { assertSameSite } from '../http/guards.ts';
import { holderOf, RESOURCE_METADATA_PATH, SCOPE } from './credentials.ts';
import { createServer } from './server.ts';

const BASE64_GROWTH = 4 / 3;
const OTHER_FIELDS_BYTES = 2_000_000;

/** Tells a client where to sign in. */
async function challenge(c: WebContext, hasToken: boolean): Promise<Response> {
  const metadata = `${await siteUrlOf(c.var.app.core)}${RESOURCE_METADATA_PATH}`;
  const header = `Bearer ${hasToken ? 'error="invalid_token", ' : ''}resource_metadata="${metadata}", scope="${SCOPE}"`;
  const advice = 'Sign in by OAuth, or send a personal token as "Authorization: Bearer <token>".';
  return c.json({ error: 'invalid_token', error_description: advice }, 401, { 'www-authenticate': header });
}

/** `/mcp`. Nothing is kept between requests, so any process can take the next. A browser's cookie counts for nothing. */
export async function handle(c: WebContext): Promise<Response> {
  const { core } = c.var.app;
  assertSameSite(c);
  const token = bearerOf(c);
  const holder = token && (await holderOf(core, token));
  if (!holder) return challenge(c, token !== undefined);
  const handler = createMcpHandler(() => createServer(core, holder.person), {
    maxRequestBodySize: Math.ceil(core.limits.fileBytes * BASE64_GROWTH) + OTHER_FIELDS_BYTES,
  });
  return handler.fetch(c.req.raw);
}
