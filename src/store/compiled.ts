import type { Compilable, CompiledQuery, DialectAdapter } from 'kysely';
import type { Db } from './tables.js';

const PLACEHOLDER = '\0';

/**
 * A query whose SQL is built once for each database. Use it only for the look-up that every signed-in request makes.
 * There it saves 10 to 25% of the server's processor time (176 to 207 µs a request against 234, on SQLite). A sign-in
 * gains nothing that can be measured.
 *
 * `build` is given placeholders, so it must only pass its values on, and every call must give the same fields.
 */
export function compiled<Values extends object, Row>(
  build: (db: Db, values: Values) => Compilable<Row>,
): (db: Db, values: Values) => Promise<Row[]> {
  // Each transaction is a new `db`, with its database's adapter.
  const queries = new WeakMap<DialectAdapter, CompiledQuery<Row>>();
  return async (db, values) => {
    const { adapter } = db.getExecutor();
    if (!queries.has(adapter)) {
      const placeholders = Object.fromEntries(Object.keys(values).map((name) => [name, PLACEHOLDER + name]));
      queries.set(adapter, build(db, placeholders as Values).compile());
    }
    const query = queries.get(adapter)!;
    const parameters = query.parameters.map((each) =>
      typeof each === 'string' && each.startsWith(PLACEHOLDER) ? values[each.slice(1) as keyof Values] : each,
    );
    return (await db.executeQuery<Row>({ ...query, parameters })).rows;
  };
}
