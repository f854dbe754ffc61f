import { sql } from 'kysely';
import type { Db } from './tables.js';

export interface Count {
  count: number;
  expiresAt: number;
}

/** Adds one to a key's count in its current window, atomically, and gives the result. */
export function raiseCount(db: Db, hash: string, windowMs: number, now: number): Promise<Count> {
  const expired = sql`keygait_throttles."expiresAt" <= ${now}`;
  return db
    .insertInto('keygait_throttles')
    .values({ hash, count: 1, expiresAt: now + windowMs })
    .onConflict((conflict) =>
      conflict.column('hash').doUpdateSet({
        count: sql`case when ${expired} then 1 else keygait_throttles.count + 1 end`,
        expiresAt: sql`case when ${expired} then excluded."expiresAt" else keygait_throttles."expiresAt" end`,
      }),
    )
    .returning(['count', 'expiresAt'])
    .executeTakeFirstOrThrow();
}

export async function lowerCount(db: Db, hash: string): Promise<void> {
  await db
    .updateTable('keygait_throttles')
    .set({ count: sql`count - 1` })
    .where('hash', '=', hash)
    .where('count', '>', 0)
    .execute();
}

export async function clearCount(db: Db, hash: string): Promise<void> {
  await db.deleteFrom('keygait_throttles').where('hash', '=', hash).execute();
}
