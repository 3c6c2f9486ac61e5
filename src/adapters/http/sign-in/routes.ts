import { Hono } from 'hono';
import { z } from 'zod';
import type { WebEnv } from '../context.ts';
import { checked, readJson } from '../input.ts';
import { PAGE, PAGE_POLICY } from './page.ts';

const BODY_BYTES = 1000;

const bodySchema = z.strictObject({ code: z.string().max(200) });

/** Fetching the page uses nothing up. Only its button does, which a link preview or a scanner does not press. */
export const signInRoutes: Hono<WebEnv> = new Hono<WebEnv>()
  .get('/', (c) => c.html(PAGE, 200, { 'content-security-policy': PAGE_POLICY }))
  .post('/', async (c) => {
    const body = checked(bodySchema, await readJson(c, BODY_BYTES));
    const auth = await c.var.auth();
    const { headers } = await auth.api.signInWithLink({ body, headers: c.req.raw.headers, returnHeaders: true });
    return c.json({ isSignedIn: true }, 200, { 'set-cookie': headers.getSetCookie() });
  });
