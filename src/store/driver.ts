import { Column, DrizzleQueryError, is, Param, Placeholder, type Query } from 'drizzle-orm';
import {
  PgDialect,
  PgPreparedQuery,
  PgSession,
  type PreparedQueryConfig,
  type SelectedFieldsOrdered,
} from 'drizzle-orm/pg-core';
import { PgRemoteDatabase, PgRemoteSession } from 'drizzle-orm/pg-proxy';

/** Makes one statement. Each row is an array, in the order of the selected columns. */
export type RunStatement = (text: string, values: unknown[]) => Promise<{ rows: unknown[] }>;

type Values = Record<string, unknown>;

interface Field {
  name: string;
  column: Column;
}

function valueOf({ name }: Placeholder, values: Values): unknown {
  if (!(name in values)) throw new Error(`The query was given no value for "${name}".`);
  return values[name];
}

function encoderOf(param: unknown): (values: Values) => unknown {
  if (is(param, Placeholder)) return (values) => valueOf(param, values);
  if (!is(param, Param) || !is(param.value, Placeholder)) return () => param;
  const { encoder, value: placeholder } = param;
  return (values) => encoder.mapToDriverValue(valueOf(placeholder, values));
}

/** Undefined if any of them is nested or computed. */
function plainFields(selected: SelectedFieldsOrdered): Field[] | undefined {
  const fields = selected.flatMap(({ path: [name, ...rest], field }) =>
    name && rest.length === 0 && is(field, Column) ? { name, column: field } : [],
  );
  return fields.length === selected.length ? fields : undefined;
}

/** Works out once how to encode each parameter and decode each column. Drizzle does so on every call. */
class CompiledQuery<Config extends PreparedQueryConfig> extends PgPreparedQuery<Config> {
  readonly #run: RunStatement;
  readonly #encoders: ((values: Values) => unknown)[];
  readonly #fields: Field[];

  constructor(run: RunStatement, query: Query, fields: Field[]) {
    super(query, undefined, undefined);
    this.#run = run;
    this.#encoders = query.params.map(encoderOf);
    this.#fields = fields;
  }

  async execute(values: Values = {}): Promise<Config['execute']> {
    const params = this.#encoders.map((encode) => encode(values));
    let rows: unknown[];
    try {
      ({ rows } = await this.#run(this.query.sql, params));
    } catch (error) {
      throw new DrizzleQueryError(this.query.sql, params, error as Error);
    }
    return rows.map((row) => this.#decode(row as unknown[]));
  }

  #decode(row: unknown[]): Values {
    const decoded: Values = {};
    let index = 0;
    for (const { name, column } of this.#fields) {
      const value = row[index++];
      decoded[name] = value === null ? null : column.mapFromDriverValue(value);
    }
    return decoded;
  }
}

class Session extends PgSession {
  readonly #run: RunStatement;
  readonly #general: PgSession;

  constructor(run: RunStatement, dialect: PgDialect) {
    super(dialect);
    this.#run = run;
    this.#general = new PgRemoteSession(run, dialect, undefined);
  }

  /** Only a query that is made again and again has a name. */
  prepareQuery<Config extends PreparedQueryConfig>(
    ...given: Parameters<PgSession['prepareQuery']>
  ): PgPreparedQuery<Config> {
    const [query, selected = [], name] = given;
    const fields = name !== undefined && plainFields(selected);
    return fields ? new CompiledQuery(this.#run, query, fields) : this.#general.prepareQuery<Config>(...given);
  }

  transaction(): never {
    throw new Error("Transactions are made with the store's `write`.");
  }
}

/** Drizzle's query builders, on any connection. */
export const databaseOn = (run: RunStatement, dialect = new PgDialect()): PgRemoteDatabase =>
  new PgRemoteDatabase(dialect, new Session(run, dialect), undefined);
