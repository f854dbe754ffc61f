/** A `pg.Pool`. Described here so that an app needs no `@types/pg` to use keygait's types. */
export interface PostgresPool {
  connect(): Promise<unknown>;
  readonly totalCount: number;
}

/** A SQLite path, a `postgres://` URL, or the app's own pool. */
export type Database = string | PostgresPool;

export const isPostgres = (database: Database): boolean =>
  typeof database !== 'string' || /^postgres(ql)?:\/\//.test(database);

export function isDatabase(value: unknown): value is Database {
  // Any other URL would be taken for the name of a file. A single letter before the colon is a Windows drive.
  if (typeof value === 'string') return isPostgres(value) || (value !== '' && !/^[a-z][\w+.-]+:/i.test(value));
  // A single `pg.Client` has `connect` too. The app's pg may be another copy than keygait's, so `instanceof` will not do.
  return typeof Object(value).connect === 'function' && typeof Object(value).totalCount === 'number';
}
