import { messageOf } from '../core/errors.ts';

export function reportFailure(error: unknown): void {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exitCode = 1;
}

/** Ends the process once its output is out, whatever sockets and timers an SDK has left open. */
export async function exit(): Promise<never> {
  const flush = (stream: NodeJS.WriteStream) => new Promise((resolve) => stream.write('', resolve));
  await Promise.all([flush(process.stdout), flush(process.stderr)]);
  process.exit();
}
