import type { PgRemoteDatabase } from 'drizzle-orm/pg-proxy';

/** Reads what has been committed. */
export type Db = Pick<PgRemoteDatabase, 'select'>;

export type Tx = Pick<PgRemoteDatabase, 'select' | 'insert' | 'update' | 'delete'>;

export interface Store {
  db: Db;
  /**
   * Runs `work` atomically and resolves once it is on disk. Writes made at the same moment share one commit, so
   * `work` must await nothing but its own queries: no network, and no other `write`.
   */
  write<Result>(work: (tx: Tx) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

interface Prepared<Result> {
  execute(values: Record<string, unknown>): Promise<Result>;
}

/** Builds a query with placeholders once per connection, which makes it several times cheaper. For hot paths. */
export function prepared<Handle extends Db, Result>(
  build: (handle: Handle) => { prepare(name: string): Prepared<Result> },
): (handle: Handle, values: Record<string, unknown>) => Promise<Result> {
  const queries = new WeakMap<Handle, Prepared<Result>>();
  return (handle, values) => {
    let query = queries.get(handle);
    if (!query) {
      query = build(handle).prepare('');
      queries.set(handle, query);
    }
    return query.execute(values);
  };
}
