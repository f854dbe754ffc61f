import { type Compilable, type OperationNodeSource, sql } from 'kysely';
import type { Db, Engine } from './tables.js';

/** An insert, update or delete of one row that has not been run. */
export type Write = Compilable & OperationNodeSource;

/** Writes that wait for the end of a transaction. Nothing in the transaction may read them back. */
export interface WriteBatch {
  /** `row` names the row. A later write of it takes the place of an earlier one. */
  add(row: string, write: Write): void;
  run(): Promise<void>;
}

/** PostgreSQL gets the whole batch as one statement, since each costs a round trip while the account is locked. */
export function createWriteBatch(db: Db, engine: Engine): WriteBatch {
  const waiting = new Map<string, Write>();
  return {
    add: (row, write) => void waiting.set(row, write),
    async run() {
      const writes = [...waiting.values()];
      waiting.clear();
      if (engine === 'sqlite' || writes.length < 2) {
        for (const write of writes) await db.executeQuery(write);
        return;
      }
      const parts = writes.map((write, i) => sql`${sql.raw(`write${i}`)} as (${write})`);
      await sql`with ${sql.join(parts)} select 1`.execute(db);
    },
  };
}
