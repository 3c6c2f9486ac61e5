import { is } from 'drizzle-orm';
import { PgTable } from 'drizzle-orm/pg-core';
import * as schema from './schema/index.ts';

/** Every table of the schema. Search indexes are not among them: each engine derives its own from the rows. */
export const TABLES: PgTable[] = Object.values<unknown>(schema).filter((value) => is(value, PgTable));
