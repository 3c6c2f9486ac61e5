import { DrizzleQueryError, eq, sql } from 'drizzle-orm';
import { pgTable, text } from 'drizzle-orm/pg-core';
import { describe, expect, it } from 'vitest';
import { openStore } from '../../src/app.ts';
import { readConfig } from '../../src/config.ts';
import { preparedInsert } from '../../src/store/queries/prepared-writes.ts';
import { int } from '../../src/store/schema/columns.ts';
import { prepared } from '../../src/store/store.ts';
import { closing, scratchFolder } from '../support/crewcall.ts';
import { environmentOn, needs } from '../support/services.ts';

const tickets = pgTable('tickets', {
  id: int('id').primaryKey(),
  status: text('status').default('new'),
  votes: int('votes').notNull().default(0),
  owner: text('owner').$default(() => 'nobody'),
  note: text('note'),
});

describe.each(['sqlite', 'postgres'] as const)('a query on %s', (database) => {
  async function openWithTickets(context) {
    needs(context, { database });
    const env = { CREWCALL_HOME: scratchFolder(), ...(await environmentOn({ database, queue: 'embedded' })) };
    const store = await closing(openStore(readConfig(env)));
    const columns = `id bigint primary key, status text default 'new', votes bigint not null default 0, owner text, note text`;
    await store.write((tx) => tx.execute(sql.raw(`create table tickets (${columns})`)));
    return store;
  }

  it('gives an omitted column its default, and keeps a null that was asked for', async (context) => {
    const store = await openWithTickets(context);
    const rows = [{ id: 1 }, { id: 2, status: undefined, votes: 3 }, { id: 3, status: null, note: 'Hi' }];
    await store.write((tx) => tx.insert(tickets).values(rows));
    expect(await store.db.select().from(tickets).orderBy(tickets.id)).toEqual([
      { id: 1, status: 'new', votes: 0, owner: 'nobody', note: null },
      { id: 2, status: 'new', votes: 3, owner: 'nobody', note: null },
      { id: 3, status: null, votes: 0, owner: 'nobody', note: 'Hi' },
    ]);
  });

  it('gives the same rows and the same failure when it is prepared', async (context) => {
    const store = await openWithTickets(context);
    const add = preparedInsert(tickets);
    const row = { id: 2 ** 40, status: null, votes: 3, owner: "O'Neil", note: '' };
    await store.write((tx) => add(tx, row));
    const byId = eq(tickets.id, sql.placeholder('id'));
    const find = prepared((db) => db.select().from(tickets).where(byId));
    const doubled = prepared((db) =>
      db
        .select({ twice: sql`votes * 2`.mapWith(String) })
        .from(tickets)
        .where(byId),
    );
    expect(await find(store.db, row)).toEqual([row]);
    expect(await doubled(store.db, row)).toEqual([{ twice: '6' }]);
    await expect(find(store.db, {})).rejects.toThrow('no value for "id"');
    // The log knows this class, and leaves out the values that it holds.
    await expect(store.write((tx) => add(tx, row))).rejects.toBeInstanceOf(DrizzleQueryError);
  });

  it('leaves string literals as they were written', async (context) => {
    const store = await openWithTickets(context);
    const notes = ['costs $5 (default)', "it's the default, no limit ?", 'no limit $1'];
    const rows = notes.map((note, id) => ({ id, note: sql`${note}`.inlineParams() }));
    await store.write((tx) => tx.insert(tickets).values(rows));
    const inOrder = () => store.db.select({ note: tickets.note }).from(tickets).orderBy(tickets.id);
    expect(await inOrder()).toEqual(notes.map((note) => ({ note })));
    expect(await inOrder().limit(1).offset(1)).toEqual([{ note: notes[1] }]);
  });
});
