import { LRUCache } from 'lru-cache';

export interface Cache<T, K extends string = string> {
  get(key: K): Promise<T>;
  /** The value, if it is already here. */
  peek(key: K): T | undefined;
  set(key: K, value: T): void;
  delete(key: K): void;
}

/** A bounded cache in front of `load`. Callers share a load in flight, and a failed one is not kept. */
export function cached<T, K extends string = string>(
  bounds: { max: number; ttl?: number },
  load: (key: K) => Promise<T>,
): Cache<T, K> {
  const entries = new LRUCache<string, { promise: Promise<T>; value?: T }>(bounds);
  return {
    get(key) {
      const known = entries.get(key);
      if (known) return known.promise;
      const entry: { promise: Promise<T>; value?: T } = { promise: load(key) };
      entries.set(key, entry);
      entry.promise.then(
        (value) => Object.assign(entry, { value }),
        () => entries.peek(key) === entry && entries.delete(key),
      );
      return entry.promise;
    },
    peek: (key) => entries.peek(key)?.value,
    set: (key, value) => void entries.set(key, { promise: Promise.resolve(value), value }),
    delete: (key) => void entries.delete(key),
  };
}
