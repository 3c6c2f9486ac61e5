import { signInCallback } from '../../core/outside-tools/sign-in.ts';
import type { WebContext } from './context.ts';

export const handle = (c: WebContext): Promise<Response> => signInCallback(c.var.app.core)(c.req.raw);
