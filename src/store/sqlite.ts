import Database from 'better-sqlite3';
import type { PgRemoteDatabase } from 'drizzle-orm/pg-proxy';
import { LRUCache } from 'lru-cache';
import { retry } from '../concurrency/retry.ts';
import { databaseOn, type RunStatement } from './driver.ts';
import { migrationsAfter } from './migrations.ts';
import { SqliteDialect } from './sqlite-dialect.ts';
import { Outage, type Store, type Tx, type WriteOptions } from './store.ts';

const HOLD_MS = 30;
/** SQLite waits for another process's lock on the main thread, so the wait is made of many short ones. */
const LOCK_WAIT = { tries: 100, eachMs: 50 };
/** Faults of the disk or of the moment, not of the query. */
const OUTAGE_CODES = /^SQLITE_(?:FULL|BUSY|LOCKED|IOERR|NOMEM|CANTOPEN|READONLY|PROTOCOL)/;

interface PendingWrite {
  work(tx: Tx): Promise<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const codeOf = (error: unknown): string => (error instanceof Database.SqliteError ? error.code : '');

const asOutage = (cause: unknown): unknown =>
  OUTAGE_CODES.test(codeOf(cause))
    ? new Outage(`SQLite cannot be used: ${(cause as Error).message}`, { cause })
    : cause;

function runnerOn(connection: Database.Database): RunStatement {
  const statements = new LRUCache<string, Database.Statement>({ max: 500 });
  return async (sql, params) => {
    try {
      let statement = statements.get(sql);
      if (!statement) {
        statement = connection.prepare(sql);
        if (statement.reader) statement.raw();
        statements.set(sql, statement);
      }
      if (statement.reader) return { rows: statement.all(params) };
      statement.run(params);
      return { rows: [] };
    } catch (error) {
      throw asOutage(error);
    }
  };
}

export function migrate(connection: Database.Database, path: string, lastVersion = Infinity): void {
  const upgrade = connection.transaction(() => {
    const applied = Number(connection.pragma('user_version', { simple: true }));
    for (const { version, statements } of migrationsAfter('sqlite', applied, path)) {
      if (version > lastVersion) break;
      for (const statement of statements) connection.exec(statement);
      connection.pragma(`user_version = ${version}`);
    }
  });
  upgrade.immediate();
}

/** When processes create the file together, SQLite fails this at once for all but one, instead of having them wait. */
function switchToWal(connection: Database.Database): void {
  for (;;) {
    try {
      return void connection.pragma('journal_mode = WAL');
    } catch (error) {
      if (codeOf(error) !== 'SQLITE_BUSY') throw error;
      connection.exec('begin exclusive; commit');
    }
  }
}

class SqliteStore implements Store {
  readonly dialect = 'sqlite';
  readonly db: PgRemoteDatabase;
  readonly #reader: Database.Database;
  readonly #writer: Database.Database;
  readonly #tx: Tx;
  readonly #control: Record<'begin' | 'commit' | 'mark' | 'keep' | 'undo', Database.Statement>;
  #pending: PendingWrite[] = [];
  #draining: Promise<void> | undefined;
  #holding: NodeJS.Timeout | undefined;

  constructor(path: string) {
    const writer = new Database(path);
    switchToWal(writer);
    writer.pragma('synchronous = FULL');
    // Four times the default. A page that many commits rewrite is copied out once for each checkpoint.
    writer.pragma('wal_autocheckpoint = 4000');
    writer.pragma('temp_store = MEMORY');
    // So that what is erased does not linger in the file's free pages.
    writer.pragma('secure_delete = ON');
    migrate(writer, path);
    writer.pragma(`busy_timeout = ${LOCK_WAIT.eachMs}`);
    this.#writer = writer;
    const onWriter = runnerOn(writer);
    this.#tx = databaseOn(onWriter, new SqliteDialect());
    this.#control = {
      begin: writer.prepare('begin immediate'),
      commit: writer.prepare('commit'),
      mark: writer.prepare('savepoint work'),
      keep: writer.prepare('release work'),
      undo: writer.prepare('rollback to work'),
    };
    this.#reader = new Database(path, { readonly: true });
    const onReader = runnerOn(this.#reader);
    // A read must not see a write that may yet be rolled back. Between writes, the writer's cache is the warmer one.
    this.db = databaseOn(
      (sql, params) => (writer.inTransaction ? onReader : onWriter)(sql, params),
      new SqliteDialect(),
    );
  }

  write<Result>(work: (tx: Tx) => Promise<Result>, options?: WriteOptions): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#pending.push({ work, resolve, reject });
      if (options?.mayWait && !this.#draining) this.#holding ??= setTimeout(() => void this.#flush(), HOLD_MS);
      else void this.#flush();
    });
  }

  async dropOldVersions(): Promise<void> {
    await this.#flush();
    this.#writer.pragma('wal_checkpoint(TRUNCATE)');
  }

  async close(): Promise<void> {
    await this.#flush();
    this.#reader.close();
    this.#writer.close();
  }

  async #flush(): Promise<void> {
    if (this.#pending.length > 0) this.#draining ??= this.#drain();
    return this.#draining;
  }

  async #drain(): Promise<void> {
    while (this.#pending.length > 0) {
      await new Promise(setImmediate);
      clearTimeout(this.#holding);
      this.#holding = undefined;
      await this.#commit(this.#pending.splice(0));
    }
    this.#draining = undefined;
  }

  #begin(): Promise<unknown> {
    return retry(
      () => this.#control.begin.run(),
      (error, attempt) => (codeOf(error).startsWith('SQLITE_BUSY') && attempt + 1 < LOCK_WAIT.tries ? 0 : undefined),
    );
  }

  async #commit(batch: PendingWrite[]): Promise<void> {
    const { commit, mark, keep, undo } = this.#control;
    const outcomes: (() => void)[] = [];
    try {
      await this.#begin();
      for (const write of batch) {
        mark.run();
        try {
          const result = await write.work(this.#tx);
          outcomes.push(() => write.resolve(result));
        } catch (error) {
          // A full disk ends the whole transaction, and the batch with it.
          if (!this.#writer.inTransaction) throw error;
          undo.run();
          outcomes.push(() => write.reject(error));
        }
        keep.run();
      }
      commit.run();
    } catch (error) {
      if (this.#writer.open && this.#writer.inTransaction) this.#writer.exec('rollback');
      for (const write of batch) write.reject(asOutage(error));
      return;
    }
    for (const settle of outcomes) settle();
  }
}

/** Opens the database at `path`, creating or upgrading it as needed. */
export const openSqlite = (path: string): Store => new SqliteStore(path);
