import { countRunsSince } from '../../store/queries/runs.ts';
import { countCallsSince } from '../../store/queries/voice.ts';
import type { Core } from '../core.ts';
import { TooFrequent } from '../errors.ts';

/** A person's requests and calls count together. */
export async function assertWithinRate({ store: { db }, limits }: Core, personId: string): Promise<void> {
  const sinceMs = Date.now() - 60_000;
  const made = (await countRunsSince(db, personId, sinceMs)) + (await countCallsSince(db, personId, sinceMs));
  if (made < limits.requestsPerMinute) return;
  throw new TooFrequent(
    `You have reached the limit of ${limits.requestsPerMinute} requests a minute. Wait a moment, then ask again.`,
  );
}
