import { DrizzleQueryError } from 'drizzle-orm';
import { destination, type Logger, pino } from 'pino';

const MAX_CAUSES = 4;

/** Only what is safe: SDK errors carry requests and headers, and a failed query's message holds its values. */
function describeError(error: unknown, depth = 0): unknown {
  if (!(error instanceof Error)) return error === undefined ? undefined : typeof error;
  const cause = depth < MAX_CAUSES ? describeError(error.cause, depth + 1) : undefined;
  if (error instanceof DrizzleQueryError) return { type: 'QueryError', query: error.query, cause };
  return { type: error.constructor.name, message: error.message, stack: error.stack, cause };
}

/** JSON lines on standard error, which leaves standard output to results. */
export function createLog(level: string): Logger {
  return pino(
    { level, base: undefined, serializers: { err: (error) => describeError(error) } },
    destination({ dest: 2, sync: true }),
  );
}
