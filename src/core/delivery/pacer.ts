import { LRUCache } from 'lru-cache';
import type { Platform } from '../ports/inbound.ts';
import type { Pace } from '../ports/surface.ts';

/** How long a 429 goes on slowing updates once its own wait is over. */
const CAUTION_MS = 10 * 60_000;

/** One rate budget, which replies share. It holds back only updates: final messages always go first. */
export class Pacer {
  readonly #pace: Pace;
  #heldUntil = 0;
  #nextAt = 0;

  constructor(pace: Pace) {
    this.#pace = pace;
  }

  /** How long an update must wait. At 0 it has taken the turn. A reply's first words need no gap. */
  takeTurn(isFirst: boolean): number {
    const now = Date.now();
    const waitMs = Math.max(this.#heldUntil, isFirst ? 0 : this.#nextAt) - now;
    if (waitMs > 0) return waitMs;
    const { gapMs, limitedGapMs = gapMs } = this.#pace;
    this.#nextAt = now + (now < this.#heldUntil + CAUTION_MS ? limitedGapMs : gapMs);
    return 0;
  }

  holdFor(ms: number): void {
    this.#heldUntil = Math.max(this.#heldUntil, Date.now() + ms);
  }
}

export class Pacers {
  readonly #byKey = new LRUCache<string, Pacer>({ max: 5000 });

  for(platform: Platform, pace: Pace): Pacer {
    const key = `${platform}/${pace.key}`;
    const pacer = this.#byKey.get(key) ?? new Pacer(pace);
    this.#byKey.set(key, pacer);
    return pacer;
  }
}
