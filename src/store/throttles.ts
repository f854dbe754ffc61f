import { sql } from 'kysely';
import { CLOCK_SKEW_MS } from '../time.js';
import type { Db, ThrottleRow } from './tables.js';

/** A count, and when its window would end if it began now. */
export type Counter = Omit<ThrottleRow, 'count'>;
export type Count = Pick<ThrottleRow, 'hash' | 'count' | 'expiresAt'>;

/**
 * Adds to each count in its current window, atomically, and gives the results. Rows are locked in the order given, so
 * callers keep to one order: the IP address, then the account at that address, then the account.
 */
export function addToCounts(db: Db, counters: Counter[], change: 1 | -1, now: number): Promise<Count[]> {
  const [count, expiresAt] = [sql`keygait_throttles.count`, sql`keygait_throttles."expiresAt"`];
  // A window that ends later than a new one would was opened by a wrong clock.
  const isOver = sql`(${expiresAt} <= ${now} or ${expiresAt} > excluded."expiresAt" + ${sql.lit(CLOCK_SKEW_MS)})`;
  const changed = sql`${count} + ${sql.lit(change)}`;
  return db
    .insertInto('keygait_throttles')
    .values(counters.map((counter) => ({ ...counter, count: Math.max(change, 0) })))
    .onConflict((conflict) =>
      conflict.column('hash').doUpdateSet({
        count: sql`case when ${isOver} or ${changed} < 0 then excluded.count else ${changed} end`,
        expiresAt: sql`case when ${isOver} or ${count} = 0 then excluded."expiresAt" else ${expiresAt} end`,
        accountId: sql`excluded."accountId"`,
      }),
    )
    .returning(['hash', 'count', 'expiresAt'])
    .execute();
}

export async function deleteIfZero(db: Db, hash: string): Promise<void> {
  await db.deleteFrom('keygait_throttles').where('hash', '=', hash).where('count', '=', 0).execute();
}

/** Deletes every count that holds an account back, in the order in which `addToCounts` locks them. */
export async function clearCounts(db: Db, accountId: string): Promise<void> {
  const ofAccount = db.deleteFrom('keygait_throttles').where('accountId', '=', accountId);
  await ofAccount.where('name', '=', 'failuresPerAccountAndAddress').execute();
  await ofAccount.execute();
}
