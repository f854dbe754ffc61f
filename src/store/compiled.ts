import type { Compilable, CompiledQuery } from 'kysely';
import type { Db } from './tables.js';

/**
 * A query of one row by one key, built once for each database. For the look-ups that every signed-in request makes,
 * building the SQL costs more than running it.
 */
export function compiledLookup<Row>(
  build: (db: Db) => Compilable<Row>,
): (db: Db, key: string) => Promise<Row | undefined> {
  const compiled = new WeakMap<Db, CompiledQuery<Row>>();
  return async (db, key) => {
    if (!compiled.has(db)) compiled.set(db, build(db).compile());
    const { rows } = await db.executeQuery<Row>({ ...compiled.get(db)!, parameters: [key] });
    return rows[0];
  };
}
