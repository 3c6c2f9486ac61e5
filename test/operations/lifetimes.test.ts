import { getTableName } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { LIFETIMES } from '../../src/store/queries/lifetimes.ts';
import { BLOB_OWNERS } from '../../src/store/queries/retention.ts';
import { TABLES } from '../../src/store/tables.ts';

test('every table has a rule for retention and erasure in src/store/queries/lifetimes.ts', () => {
  expect(TABLES.filter((table) => !LIFETIMES.has(table)).map(getTableName)).toEqual([]);
});

test("a table that names a blob has the id that the blob's own starts with", () => {
  expect(BLOB_OWNERS.length).toBeGreaterThan(0);
  expect(BLOB_OWNERS.filter((table) => !('id' in table)).map(getTableName)).toEqual([]);
});
