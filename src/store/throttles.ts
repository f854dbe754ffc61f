import { sql } from 'kysely';
import type { Db } from './tables.js';
import { digest } from './tokens.js';

export interface Count {
  count: number;
  expiresAt: number;
}

/** Adds one to a key's count in its current window, atomically, and gives the result. */
export function raiseCount(db: Db, key: string, windowMs: number, now: number): Promise<Count> {
  const expired = sql`keygait_throttles."expiresAt" <= ${now}`;
  return db
    .insertInto('keygait_throttles')
    .values({ hash: digest(key), count: 1, expiresAt: now + windowMs })
    .onConflict((conflict) =>
      conflict.column('hash').doUpdateSet({
        count: sql`case when ${expired} then 1 else keygait_throttles.count + 1 end`,
        expiresAt: sql`case when ${expired} then excluded."expiresAt" else keygait_throttles."expiresAt" end`,
      }),
    )
    .returning(['count', 'expiresAt'])
    .executeTakeFirstOrThrow();
}

export async function lowerCount(db: Db, key: string): Promise<void> {
  await db
    .updateTable('keygait_throttles')
    .set({ count: sql`count - 1` })
    .where('hash', '=', digest(key))
    .where('count', '>', 0)
    .execute();
}

export async function clearCount(db: Db, key: string): Promise<void> {
  await db.deleteFrom('keygait_throttles').where('hash', '=', digest(key)).execute();
}
