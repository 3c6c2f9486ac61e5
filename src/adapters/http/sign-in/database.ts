import { createAdapterFactory } from 'better-auth/adapters';
import type { PgTable } from 'drizzle-orm/pg-core';
import * as records from '../../../store/queries/auth-records.ts';
import { authSessions, authUsers, authVerifications } from '../../../store/schema/auth.ts';
import * as oauth from '../../../store/schema/oauth.ts';
import type { Store } from '../../../store/store.ts';

/** By better-auth's name for each model. Dates and flags go in `date` and `flag` columns; lists and JSON in text. */
const TABLES: Record<string, PgTable> = {
  user: authUsers,
  session: authSessions,
  verification: authVerifications,
  oauthClient: oauth.oauthClients,
  oauthResource: oauth.oauthResources,
  oauthConsent: oauth.oauthConsents,
  oauthAccessToken: oauth.oauthAccessTokens,
  oauthRefreshToken: oauth.oauthRefreshTokens,
  oauthClientAssertion: oauth.oauthClientAssertions,
};

function select({ model, where }: { model: string; where?: records.Condition[] }): records.Selection {
  const table = TABLES[model];
  if (!table) throw new Error(`There is no table for better-auth's "${model}".`);
  return { table, where };
}

/** better-auth gives its records types that only it knows. */
const untyped = <Value>(value: unknown): Value => (value ?? null) as Value;

/** better-auth's own drizzle adapter would write outside `Store.write`, which is the only way into SQLite. */
export function authDatabase(store: Store): ReturnType<typeof createAdapterFactory> {
  const update = (query: Parameters<typeof select>[0], changes: unknown): Promise<records.AuthRecord[]> =>
    store.write((tx) => records.updateRecords(tx, select(query), changes as records.AuthRecord));
  const remove = (query: Parameters<typeof select>[0]): Promise<records.AuthRecord[]> =>
    store.write((tx) => records.deleteRecords(tx, select(query)));

  return createAdapterFactory({
    config: { adapterId: 'crewcall', supportsJSON: false, supportsArrays: false, transaction: false },
    adapter: () => ({
      create: async (query) =>
        untyped(await store.write((tx) => records.insertRecord(tx, select(query).table, query.data))),
      findOne: async (query) => untyped((await records.findRecords(store.db, select(query), { limit: 1 }))[0]),
      findMany: async (query) => untyped(await records.findRecords(store.db, select(query), query)),
      count: (query) => records.countRecords(store.db, select(query)),
      update: async (query) => untyped((await update(query, query.update))[0]),
      updateMany: async (query) => (await update(query, query.update)).length,
      delete: (query) => remove(query).then(() => {}),
      deleteMany: async (query) => (await remove(query)).length,
      consumeOne: async (query) => untyped(await store.write((tx) => records.takeRecord(tx, select(query)))),
      incrementOne: async (query) =>
        untyped(await store.write((tx) => records.incrementRecord(tx, select(query), query.increment, query.set))),
    }),
  });
}
