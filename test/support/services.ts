import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, onTestFinished, type TestContext } from 'vitest';
import { serveLoopback } from './loopback.ts';

export interface Stack {
  database: 'sqlite' | 'postgres';
  queue: 'embedded' | 'bullmq';
}

export const STACKS: Stack[] = [
  { database: 'sqlite', queue: 'embedded' },
  { database: 'sqlite', queue: 'bullmq' },
  { database: 'postgres', queue: 'embedded' },
  { database: 'postgres', queue: 'bullmq' },
];

/** `TEST_DATABASE=postgres TEST_QUEUE=bullmq` moves every test that does not choose for itself. */
export const DEFAULT_STACK = {
  database: process.env.TEST_DATABASE ?? 'sqlite',
  queue: process.env.TEST_QUEUE ?? 'embedded',
} as Stack;

export const SECRET = 'a secret for tests alone';

/** Debian keeps Postgres's programs off the PATH. */
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

function findProgram(name: string) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  const folders = [
    ...versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin')),
    ...process.env.PATH!.split(delimiter),
  ];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/** Skips the test, saying why, where a server that it needs is not installed. With TEST_NO_SKIPS it fails instead. */
export function needs({ skip }: Pick<TestContext, 'skip'>, { database, queue }: Partial<Stack>) {
  const programs = [...(database === 'postgres' ? ['postgres'] : []), ...(queue === 'bullmq' ? ['redis-server'] : [])];
  const missing = programs.filter((name) => !findProgram(name));
  if (missing.length === 0) return;
  const message = `This test needs ${missing.join(' and ')}. On Debian: apt-get install postgresql redis-server`;
  if (process.env.TEST_NO_SKIPS) throw new Error(message);
  console.warn(`Skipped. ${message}`);
  skip(message);
}

/** Postgres refuses to run as root. */
function unprivileged() {
  const idOfNobody = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return process.getuid?.() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined;
}

/** A server of the test's own, with a free loopback port and an empty folder that it keeps across restarts. */
async function createService(program: string, readyText: string, stopSignal: NodeJS.Signals) {
  const { port, close: freePort } = await serveLoopback(() => {});
  await freePort();
  const user = unprivileged();
  const folder = mkdtempSync(join(tmpdir(), `crewcall-${program}-`));
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { LC_ALL: 'C' } };
  let child: ChildProcess | undefined;

  async function launch(args: string[]) {
    const started = spawn(findProgram(program) ?? program, args, options);
    child = started;
    let output = '';
    await new Promise<void>((resolve, reject) => {
      for (const stream of [started.stdout, started.stderr]) {
        stream.on('data', (text) => {
          output += text;
          if (output.includes(readyText)) resolve();
        });
      }
      started.on('error', reject).on('exit', () => reject(new Error(`${program} ended: ${output}`)));
    });
    return () => output;
  }
  async function stop() {
    if (child?.kill(stopSignal)) await once(child, 'exit');
  }
  async function close() {
    await stop();
    rmSync(folder, { recursive: true, force: true });
  }
  return { port, folder, options, launch, stop, close };
}

/** Close it yourself. */
export async function startPostgres() {
  const { port, folder, options, launch, stop, close } = await createService('postgres', 'ready to accept', 'SIGINT');
  const initdb = ['-D', folder, '-U', 'crewcall', '-A', 'trust', '-E', 'UTF8', '--no-sync'];
  await once(spawn(findProgram('initdb') ?? 'initdb', initdb, { ...options, stdio: 'ignore' }), 'exit');
  const start = () => launch(['-D', folder, '-h', '127.0.0.1', '-p', `${port}`, '-k', '', '-F']);
  const output = await start();
  const url = `postgres://crewcall@127.0.0.1:${port}/postgres`;

  async function query(text: string) {
    const client = new (await import('pg')).default.Client(url);
    await client.connect();
    await client.query(text).finally(() => client.end());
  }
  return { url, query, output, start, stop, close };
}

/** Until the test ends. It keeps nothing on disk, so a restart empties it. */
export async function startRedis() {
  const { port, launch, stop, close } = await createService('redis-server', 'Ready to accept', 'SIGKILL');
  const start = () => launch(['--bind', '127.0.0.1', '--port', `${port}`, '--save', '']);
  await start();
  onTestFinished(close);
  const url = `redis://127.0.0.1:${port}`;

  async function call(command: string, ...args: string[]) {
    const redis = new (await import('ioredis')).Redis(url);
    return redis.call(command, ...args).finally(() => redis.disconnect());
  }
  return { url, call, start, stop };
}

let postgresOfFile: ReturnType<typeof startPostgres> | undefined;
afterAll(async () => (await postgresOfFile)?.close());

/** An empty schema, until the test ends, on the Postgres that this file's tests share. */
async function emptyPostgresUrl() {
  postgresOfFile ??= startPostgres();
  const { url, query } = await postgresOfFile;
  const schema = `test_${randomUUID().slice(0, 8)}`;
  await query(`create schema ${schema}`);
  onTestFinished(() => query(`drop schema ${schema} cascade`));
  return `${url}?options=${encodeURIComponent(`-c search_path=${schema}`)}`;
}

/** What puts Crewcall on an empty database and queue of these kinds. */
export async function environmentOn({ database, queue }: Stack): Promise<Record<string, string>> {
  return {
    ...(database === 'postgres' && { DATABASE_URL: await emptyPostgresUrl(), CREWCALL_SECRET: SECRET }),
    ...(queue === 'bullmq' && { REDIS_URL: (await startRedis()).url }),
  };
}
