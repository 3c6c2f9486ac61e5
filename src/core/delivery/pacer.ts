import { LRUCache } from 'lru-cache';

/** One rate budget, which replies share. It holds back only updates: final messages always go first. */
export class Pacer {
  #heldUntil = 0;
  #nextAt = 0;

  /** How long an update must wait. At 0 it has taken the turn. A reply's first words need no gap. */
  takeTurn(gapMs: number, isFirst: boolean): number {
    const now = Date.now();
    const waitMs = Math.max(this.#heldUntil, isFirst ? 0 : this.#nextAt) - now;
    if (waitMs > 0) return waitMs;
    this.#nextAt = now + gapMs;
    return 0;
  }

  holdFor(ms: number): void {
    this.#heldUntil = Math.max(this.#heldUntil, Date.now() + ms);
  }
}

export class Pacers {
  readonly #byKey = new LRUCache<string, Pacer>({ max: 5000, memoMethod: () => new Pacer() });

  for(key: string): Pacer {
    return this.#byKey.memo(key);
  }
}
