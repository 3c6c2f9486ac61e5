import type { Context } from 'hono';
import type { App } from '../../app.ts';
import type { Auth } from './sign-in/auth.ts';

/** The running server, as the web sees it. */
export interface Site {
  app: App;
  /** By platform: `ok`, or why its events are not arriving. */
  connections: () => Record<string, string>;
}

export interface WebEnv {
  Variables: Site & {
    /** Loads better-auth, the first time that anything needs it. */
    auth: () => Promise<Auth>;
  };
}

export type WebContext = Context<WebEnv>;
