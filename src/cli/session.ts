import { openScreen } from '../adapters/terminal/screen.ts';
import { Terminal } from '../adapters/terminal/terminal.ts';
import { type App, openApp } from '../app.ts';
import { callOf } from '../commands/invoke.ts';
import type { Call } from '../commands/operation.ts';
import { type Environment, readConfig } from '../config.ts';
import { createLog } from '../log.ts';

export interface Session {
  app: App;
  terminal: Terminal;
  /** The operator, with the workspace as it stands now. */
  call(): Promise<Call>;
}

interface SessionOptions {
  workspace: string;
  env?: Environment;
  /** Where the conversation shows. */
  output?: NodeJS.WriteStream;
}

/** For commands that help to set a platform up, and so must work while its settings are incomplete. */
export const withoutPlatforms = (env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !/^(?:SLACK|TEAMS|DISCORD)_/.test(name)));

/** Opens the app with the terminal as its only surface, and closes it after `work`, leaving no run behind. */
export async function inTerminal<Result>(
  { workspace, env = process.env, output = process.stdout }: SessionOptions,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const config = readConfig(env);
  const log = createLog(env.LOG_LEVEL?.trim() ? config.logLevel : 'error');
  const [app, screen] = await Promise.all([openApp(config, { log }), openScreen(output)]);
  const { core } = app;
  const terminal = new Terminal(core, workspace, screen);
  try {
    await core.workspaces.get(workspace);
    return await work({ app, terminal, call: async () => callOf(core, await terminal.caller()) });
  } finally {
    await terminal.stopAll();
    screen.close();
    await app.close();
  }
}
