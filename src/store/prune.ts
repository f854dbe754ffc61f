import { setImmediate as breathe } from 'node:timers/promises';
import { sql } from 'kysely';
import { DAY_MS } from '../time.js';
import { foldChanges } from './daily-stats.js';
import type { Db, Tables } from './tables.js';

const BATCH = 200;

export interface Horizons {
  now: number;
  loginsBefore: number;
  attemptsBefore: number;
  browsersBefore: number;
}

/** Deletes what has expired and brings the tallies up to date, in small batches so that sign-ins go on between. */
export async function prune(
  db: Db,
  { now, loginsBefore, attemptsBefore, browsersBefore }: Horizons,
  signal?: AbortSignal,
): Promise<void> {
  const rules: [table: keyof Tables, key: string, column: string, before: number][] = [
    ['keygait_pending', 'id', 'expiresAt', now],
    ['keygait_tokens', 'hash', 'expiresAt', now],
    ['keygait_sessions', 'hash', 'expiresAt', now],
    ['keygait_throttles', 'hash', 'expiresAt', now],
    ['keygait_logins', 'id', 'at', loginsBefore],
    ['keygait_browsers', '"accountId", id', 'lastUsedAt', browsersBefore],
    ['keygait_attempts', '"accountId", at', 'at', attemptsBefore],
    ['keygait_refusals', 'day, reason', 'day', Math.floor(attemptsBefore / DAY_MS)],
  ];
  for (const [name, key, column, before] of rules) {
    const [table, keys, old] = [sql.table(name), sql.raw(key), sql`${sql.ref(column)} < ${before}`];
    const batch = sql`delete from ${table} where ${old} and (${keys}) in (select ${keys} from ${table} where ${old} limit ${BATCH})`;
    while (!signal?.aborted && (await batch.execute(db)).numAffectedRows) await breathe();
  }
  await foldChanges(db, signal);
}
