import { customType } from 'drizzle-orm/pg-core';

/** better-auth hands over a `Date`, which is kept in milliseconds like every other time. */
export const date = customType<{ data: Date; driverData: number }>({
  dataType: () => 'bigint',
  toDriver: (value) => value.getTime(),
  fromDriver: (ms) => new Date(Number(ms)),
});
