import { type SelectQueryBuilder, sql } from 'kysely';
import { DAY_MS } from '../time.js';
import { clusterOf } from './daily-stats.js';
import type { Attempt, Db, Tables } from './tables.js';
import type { Write } from './write-batch.js';

/** Records a sign-in, or its progress. A label that it was given meanwhile stays. */
export function attemptWrite(db: Db, attempt: Attempt): Write {
  const { outcome, device, text, sampled, tries, score, matched, strictness } = attempt;
  const progress = { outcome, device, text, sampled, tries, score, matched, strictness };
  return db
    .insertInto('keygait_attempts')
    .values({ ...attempt, cluster: clusterOf(attempt.accountId) })
    .onConflict((conflict) => conflict.columns(['accountId', 'at']).doUpdateSet(progress));
}

export async function saveAttempt(db: Db, attempt: Attempt): Promise<void> {
  await db.executeQuery(attemptWrite(db, attempt));
}

const attemptsOf = (db: Db, accountId: string): SelectQueryBuilder<Tables, 'keygait_attempts', Attempt> =>
  db.selectFrom('keygait_attempts').selectAll().where('accountId', '=', accountId).orderBy('at', 'desc');

export function findAttempt(db: Db, accountId: string, at: number): Promise<Attempt | undefined> {
  return attemptsOf(db, accountId).where('at', '=', at).executeTakeFirst();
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
  return attemptsOf(db, accountId).where('at', '<', before).limit(limit).execute();
}

/** Newest first: those that were completed, or those that were left open. */
export function recentAttemptsThat(
  db: Db,
  accountId: string,
  kind: 'completed' | 'open',
  { limit, before = Number.MAX_SAFE_INTEGER }: { limit: number; before?: number | undefined },
): Promise<Attempt[]> {
  return attemptsOf(db, accountId)
    .where('outcome', kind === 'open' ? '=' : '!=', 'open')
    .where('at', '<', before)
    .limit(limit)
    .execute();
}

/**
 * Those between two times that came from a new browser, or failed a try in a known one and stopped. Those that got in
 * come first, then those with a try, so that no number of later sign-ins crowds them out.
 */
export function doubtfulAttempts(
  db: Db,
  accountId: string,
  { since, until, limit, onlyOpen }: { since: number; until: number; limit: number; onlyOpen: boolean },
): Promise<Attempt[]> {
  return attemptsOf(db, accountId)
    .clearOrderBy()
    .orderBy(sql`outcome = 'open'`)
    .orderBy(sql`tries = 0`)
    .orderBy('at', 'desc')
    .where('at', '<=', until)
    .$if(onlyOpen, (query) => query.where('outcome', '=', 'open'))
    .where('at', '>', since)
    .where('label', 'is', null)
    .where('monitor', '=', 0)
    .where(
      sql<boolean>`outcome not in ('enrolled', 'admitted', 'passkey') and (browser = 'new' or outcome = 'open' and tries > 0)`,
    )
    .limit(limit)
    .execute();
}

/** Labels the sign-ins that one browser left open from `since` until just before `until`. */
export async function labelRetried(
  db: Db,
  accountId: string,
  browserId: string,
  since: number,
  until: number,
): Promise<void> {
  await db
    .updateTable('keygait_attempts')
    .set({ label: 'retried' })
    .where('accountId', '=', accountId)
    .where('at', '>=', since)
    .where('at', '<', until)
    .where('browserId', '=', browserId)
    .where('outcome', '=', 'open')
    .where('label', 'is', null)
    .execute();
}

/** Whether a sign-in that nobody has reported was completed from this IP address. */
export async function hasSignedInFrom(db: Db, accountId: string, ip: string): Promise<boolean> {
  const row = await db
    .selectFrom('keygait_attempts')
    .select('at')
    .where('accountId', '=', accountId)
    .where('ip', '=', ip)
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
