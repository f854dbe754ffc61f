import type { Services } from '../../accounts/services.js';
import { siteStrictness } from '../../accounts/strictness.js';
import { IDLE_MS } from '../../flow/steps/pending.js';
import { type AccountCounts, countAccounts } from '../../store/admin-queries.js';
import { countOpen } from '../../store/attempts.js';
import { lastAuditedAt } from '../../store/audit.js';
import {
  type Day,
  firstDayWithAttempts,
  foldChanges,
  mergeTallies,
  readDays,
  type Tally,
} from '../../store/daily-stats.js';
import { DAY_MS } from '../../time.js';
import { estimateFar, type FarEstimate, type Wait } from './far-estimate.js';
import { scoredOwner } from './sign-ins.js';
import { findBusyClusters, withoutClusters } from './steering.js';

/** All that the figures of one period are made from. Days are counted from 1970, in UTC. */
export interface Evidence extends FarEstimate {
  now: number;
  firstDay: number;
  today: number;
  /** The site's. */
  strictness: number;
  days: Day[];
  /** Every sign-in of the period. Counts are made from these. */
  all: Tally[];
  busyClusters: number[];
  /** The same without the busy clusters. Curves and forecasts are made from these. */
  typical: Tally[];
  /** Those of `typical` that were judged at today's strictness. Observed rates are made from these. */
  inForce: Tally[];
  accounts: AccountCounts;
  underWay: { tried: number; all: number };
}

export const dayOf = (at: number): number => Math.floor(at / DAY_MS);
export const dateOf = (day: number): string => new Date(day * DAY_MS).toISOString().slice(0, 10);

/** Format 1 did not record the strictness. Its sign-ins are taken to be at today's, unless an admin has set it since. */
function withStrictness({ day, tallies }: Day, strictness: number, setAt: number | undefined): Tally[] {
  if (setAt !== undefined && dayOf(setAt) >= day) return tallies;
  return tallies.map((tally) => (tally.browser ? tally : { ...tally, strictness }));
}

/** `period` is in days, today included; without one, all that is kept. It never begins before the site did. */
export async function gatherEvidence(services: Services, period: number | undefined, wait: Wait): Promise<Evidence> {
  const { store, settings } = services;
  const now = settings.now();
  const today = dayOf(now);
  await foldChanges(store.db);
  const siteBegan = Math.min(today, (await firstDayWithAttempts(store.reader)) ?? today);
  const firstDay = Math.max(siteBegan, today - Math.min((period ?? Infinity) - 1, settings.keepAttemptsDays));
  const [days, underWay, accounts, strictness, setAt, estimate] = await Promise.all([
    readDays(store.reader, firstDay),
    countOpen(store.reader, Math.max(now - IDLE_MS.verify, firstDay * DAY_MS)),
    countAccounts(store.reader),
    siteStrictness(services, store.reader),
    lastAuditedAt(store.reader, ['threshold', 'thresholdCleared']),
    estimateFar(services, wait),
  ]);

  const all = mergeTallies(days.flatMap((day) => withStrictness(day, strictness, setAt)));
  const busyClusters = findBusyClusters(all.filter(scoredOwner));
  const typical = withoutClusters(all, busyClusters);
  const inForce = typical.filter((tally) => tally.strictness === strictness);
  return {
    now,
    firstDay,
    today,
    strictness,
    days,
    all,
    busyClusters,
    typical,
    inForce,
    accounts,
    underWay,
    ...estimate,
  };
}
