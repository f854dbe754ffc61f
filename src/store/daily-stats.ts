import { hash } from 'node:crypto';
import { setImmediate as yieldToRequests } from 'node:timers/promises';
import { sql } from 'kysely';
import { MAX_TRIES } from '../rhythm/index.js';
import { DAY_MS } from '../time.js';
import type { Change, Db } from './tables.js';

/**
 * Accounts are dealt into this many clusters. How much the clusters differ shows how far a rate can be trusted, with
 * no row for each account.
 */
export const CLUSTERS = 32;
export const BINS_PER_POINT = 10;
/** Sign-ins to an account younger than this are counted apart. */
export const NEW_ACCOUNT_MS: number = 7 * DAY_MS;
const BATCH = 1000;

export const clusterOf = (accountId: string): number => hash('sha256', accountId, 'buffer')[1]! % CLUSTERS;

/** Bin `n` holds the scores from `n / BINS_PER_POINT` up to the next. */
export const binOf = (score: number): number => Math.floor(score * BINS_PER_POINT + 1e-9);

/** What the attempts of one tally have in common. */
export type Facts = Omit<Change, 'sign' | 'day' | 'cluster' | 'score'>;

/** The attempts of one day that have the same facts. */
export interface Tally extends Facts {
  /** How many are in each cluster. */
  clusters: number[];
  /** How many have a score in each bin, starting with `firstBin`. */
  bins: number[];
  firstBin: number;
}

export interface Day {
  /** Whole days since 1970, in UTC. */
  day: number;
  tallies: Tally[];
}

/** A tally of format 1 lacks the last three facts, and its `tries` stops at 2. */
function factsOf(facts: Facts): Facts {
  const { outcome, monitor, device, text, sampled, matched, label } = facts;
  const { browser = null, strictness = null, newAccount = 0 } = facts;
  const tries = Math.min(facts.tries, browser ? MAX_TRIES : 2);
  return { outcome, monitor, device, text, sampled, tries, matched, label, browser, strictness, newAccount };
}

function keyOf(facts: Facts): string {
  const { outcome, monitor, device, text, sampled, tries, matched, label, browser, strictness, newAccount } = facts;
  return `${outcome} ${monitor} ${device} ${text} ${sampled} ${tries} ${matched} ${label} ${browser} ${strictness} ${newAccount}`;
}

const parseTallies = (json: string): Tally[] =>
  JSON.parse(json).map((tally: Tally) => (tally.browser ? tally : Object.assign(tally, factsOf(tally))));

/** Adds `counts` to the bins from `firstBin` on. */
function addScores(tally: Tally, firstBin: number, counts: number[]): void {
  const { bins } = tally;
  if (counts.length === 0) return;
  if (bins.length === 0) tally.firstBin = firstBin;
  for (; firstBin < tally.firstBin; tally.firstBin--) bins.unshift(0);
  const offset = firstBin - tally.firstBin;
  while (bins.length < offset + counts.length) bins.push(0);
  for (let i = 0; i < counts.length; i++) bins[offset + i]! += counts[i]!;
}

/** The tally of these facts in `tallies`, which gains an empty one if need be. */
function tallyOf(tallies: Map<string, Tally>, facts: Facts): Tally {
  const blank = (): Tally => ({ ...factsOf(facts), clusters: Array(CLUSTERS).fill(0), bins: [], firstBin: 0 });
  return tallies.getOrInsertComputed(keyOf(facts), blank);
}

/** Adds up the tallies that have the same facts, as those of several days do. */
export function mergeTallies(tallies: Tally[]): Tally[] {
  const merged = new Map<string, Tally>();
  for (const tally of tallies) {
    const { clusters, bins, firstBin } = tally;
    const total = tallyOf(merged, tally);
    for (let i = 0; i < CLUSTERS; i++) total.clusters[i]! += clusters[i]!;
    addScores(total, firstBin, bins);
  }
  return [...merged.values()];
}

function applyChanges(before: Tally[], changes: Change[]): Tally[] {
  const tallies = new Map(before.map((tally) => [keyOf(tally), tally]));
  for (const change of changes) {
    const tally = tallyOf(tallies, factsOf(change));
    tally.clusters[change.cluster]! += change.sign;
    if (change.score !== null) addScores(tally, binOf(change.score), [change.sign]);
  }
  return [...tallies.values()].filter(({ clusters, bins }) => clusters.some(Boolean) || bins.some(Boolean));
}

async function foldDay(tx: Db, day: number, changes: Change[]): Promise<void> {
  const row = await tx.deleteFrom('keygait_tallies').where('day', '=', day).returning('tallies').executeTakeFirst();
  const tallies = applyChanges(row ? parseTallies(row.tallies) : [], changes);
  if (tallies.length === 0) return;
  await tx
    .insertInto('keygait_tallies')
    .values({ day, tallies: JSON.stringify(tallies) })
    .execute();
}

/** Gives whether more may be waiting. */
async function foldBatch(tx: Db): Promise<boolean> {
  // A lock that both engines have, so that instances take turns.
  await tx.updateTable('keygait_settings').set({ value: sql`value` }).where('name', '=', 'format').execute();
  const oldest = tx.selectFrom('keygait_changes').select('id').orderBy('id').limit(BATCH);
  // A bound rather than a list: PostgreSQL, which mostly finds this table empty, would join a list row by row.
  const last = tx.selectFrom(oldest.as('oldest')).select((eb) => eb.fn.max('id').as('id'));
  const changes = await tx.deleteFrom('keygait_changes').where('id', '<=', last).returningAll().execute();
  for (const day of new Set(changes.map((change) => change.day))) {
    const ofDay = changes.filter((change) => change.day === day);
    await foldDay(tx, day, ofDay);
  }
  return changes.length >= BATCH;
}

/** Moves the waiting changes into the tallies, which then agree with the attempts. */
export async function foldChanges(db: Db, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted || !(await db.selectFrom('keygait_changes').select('id').limit(1).executeTakeFirst())) return;
  while (!signal?.aborted && (await db.transaction().execute(foldBatch))) await yieldToRequests();
}

/** The days from `first` on that have attempts, oldest first. */
export async function readDays(db: Db, first: number): Promise<Day[]> {
  const rows = await db.selectFrom('keygait_tallies').selectAll().where('day', '>=', first).orderBy('day').execute();
  return rows.map(({ day, tallies }) => ({ day, tallies: parseTallies(tallies) }));
}

/** The first day that has attempts, if any has. */
export async function firstDayWithAttempts(db: Db): Promise<number | undefined> {
  return (await db.selectFrom('keygait_tallies').select('day').orderBy('day').limit(1).executeTakeFirst())?.day;
}
