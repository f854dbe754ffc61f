import { sql } from 'kysely';
import { compiled } from './compiled.js';
import { clusterOf } from './daily-stats.js';
import type { Attempt, Db } from './tables.js';

export const DAY_MS = 86_400_000;

const upsert = compiled((db, attempt: Attempt & { cluster: number }) => {
  const { outcome, device, text, sampled, tries, score, matched } = attempt;
  return db
    .insertInto('keygait_attempts')
    .values(attempt)
    .onConflict((conflict) =>
      conflict.columns(['accountId', 'at']).doUpdateSet({ outcome, device, text, sampled, tries, score, matched }),
    );
});

/** Records a sign-in, or its progress. A label that it was given meanwhile stays. */
export async function saveAttempt(db: Db, attempt: Attempt): Promise<void> {
  await upsert(db, { ...attempt, cluster: clusterOf(attempt.accountId) });
}

/** Gives the attempt, or `undefined` if the account has none at that time. */
export function labelAttempt(
  db: Db,
  accountId: string,
  at: number,
  label: Attempt['label'],
): Promise<Attempt | undefined> {
  return db
    .updateTable('keygait_attempts')
    .set({ label })
    .where('accountId', '=', accountId)
    .where('at', '=', at)
    .returningAll()
    .executeTakeFirst();
}

/** Newest first. */
export function recentAttempts(
  db: Db,
  accountId: string,
  limit: number,
  before: number = Number.MAX_SAFE_INTEGER,
): Promise<Attempt[]> {
  return db
    .selectFrom('keygait_attempts')
    .selectAll()
    .where('accountId', '=', accountId)
    .where('at', '<', before)
    .orderBy('at', 'desc')
    .limit(limit)
    .execute();
}

/** Whether a sign-in that nobody has disowned was completed from this address. */
export async function hasSignedInFrom(db: Db, accountId: string, address: string): Promise<boolean> {
  const row = await db
    .selectFrom('keygait_attempts')
    .select('at')
    .where('accountId', '=', accountId)
    .where('address', '=', address)
    .where('outcome', '!=', 'open')
    .where(sql`coalesce(label, '')`, '!=', 'impostor')
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}

/** Takes the scores out of an account's attempts, for an owner who withdraws consent. */
export async function eraseScores(db: Db, accountId: string): Promise<void> {
  await db.updateTable('keygait_attempts').set({ score: null }).where('accountId', '=', accountId).execute();
}

export async function countRefusal(db: Db, reasons: string[], now: number): Promise<void> {
  await db
    .insertInto('keygait_refusals')
    .values([...new Set(reasons)].sort().map((reason) => ({ day: Math.floor(now / DAY_MS), reason, count: 1 })))
    .onConflict((conflict) =>
      conflict.columns(['day', 'reason']).doUpdateSet({ count: sql`keygait_refusals.count + 1` }),
    )
    .execute();
}

/** Refused passwords by reason, the commonest first. One password may have several reasons. */
export function refusalsSince(db: Db, day: number): Promise<{ reason: string; count: number }[]> {
  return db
    .selectFrom('keygait_refusals')
    .select(['reason', sql<number>`sum(count)`.as('count')])
    .where('day', '>=', day)
    .groupBy('reason')
    .orderBy(sql`sum(count)`, 'desc')
    .orderBy('reason')
    .execute();
}

/** How many unfinished and unlabelled sign-ins began after `since`: with a rhythm try, and in all. */
export function countOpen(db: Db, since: number): Promise<{ tried: number; all: number }> {
  return db
    .selectFrom('keygait_attempts')
    .select([sql<number>`count(nullif(tries, 0))`.as('tried'), sql<number>`count(*)`.as('all')])
    .where('at', '>', since)
    .where('outcome', '=', 'open')
    .where('monitor', '=', 0)
    .where('label', 'is', null)
    .executeTakeFirstOrThrow();
}
