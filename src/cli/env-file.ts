import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { CrewcallError, messageOf } from '../core/errors.ts';

export const ENV_FILE = '.env';

export async function readEnvFile(): Promise<string> {
  if (!existsSync(ENV_FILE)) return '';
  try {
    return new TextDecoder().decode(readFileSync(ENV_FILE));
  } catch (cause) {
    throw new CrewcallError('INVALID_INPUT', `Cannot read ${ENV_FILE}: ${messageOf(cause)}.`, { cause });
  }
}

/** Adds the working folder's `.env` to the environment, whose own values win. */
export async function loadEnvFile(): Promise<void> {
  for (const [name, value] of Object.entries(parseEnv(await readEnvFile()))) process.env[name] ??= value;
}
