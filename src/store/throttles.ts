import { sql } from 'kysely';
import { compiled } from './compiled.js';
import type { Db } from './tables.js';

export interface Count {
  count: number;
  expiresAt: number;
}

const raise = compiled((db, { hash, now, expiresAt }: { hash: string; now: number; expiresAt: number }) => {
  const expired = sql`keygait_throttles."expiresAt" <= ${now}`;
  return db
    .insertInto('keygait_throttles')
    .values({ hash, count: 1, expiresAt })
    .onConflict((conflict) =>
      conflict.column('hash').doUpdateSet({
        count: sql`case when ${expired} then 1 else keygait_throttles.count + 1 end`,
        expiresAt: sql`case when ${expired} then excluded."expiresAt" else keygait_throttles."expiresAt" end`,
      }),
    )
    .returning(['count', 'expiresAt']);
});

const lower = compiled((db, { hash }: { hash: string }) =>
  db.updateTable('keygait_throttles').set({ count: sql`count - 1` }).where('hash', '=', hash).where('count', '>', 0),
);

/** Adds one to a key's count in its current window, atomically, and gives the result. */
export async function raiseCount(db: Db, hash: string, windowMs: number, now: number): Promise<Count> {
  return (await raise(db, { hash, now, expiresAt: now + windowMs }))[0]!;
}

export async function lowerCount(db: Db, hash: string): Promise<void> {
  await lower(db, { hash });
}

export async function clearCount(db: Db, hash: string): Promise<void> {
  await db.deleteFrom('keygait_throttles').where('hash', '=', hash).execute();
}
