import { readMigrationFiles } from 'drizzle-orm/migrator';
import { packagePath } from '../package-path.ts';
import type { Dialect } from './store.ts';

export interface Migration {
  /** How many migrations the database has had, once it has had this one. */
  version: number;
  statements: string[];
}

/** What a database that has had `applied` migrations still needs. Refuses one that has had more than exist. */
export function migrationsAfter(dialect: Dialect, applied: number, databaseName: string): Migration[] {
  const all = readMigrationFiles({ migrationsFolder: packagePath(`migrations/${dialect}`) });
  if (applied > all.length) {
    throw new Error(`${databaseName} was written by a newer Crewcall. Upgrade Crewcall to open it.`);
  }
  return all.map(({ sql }, index) => ({ version: index + 1, statements: sql })).slice(applied);
}
