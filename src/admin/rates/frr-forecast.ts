import type { Browser } from '../../rhythm/index.js';
import { BINS_PER_POINT, type Tally } from '../../store/daily-stats.js';
import { MIN_COUNT, precisionOf, type Range, rangeOf } from './figure.js';
import { countsBelow, histogramOfTallies, sizeOf } from './histogram.js';
import { clustersOf, countOf, failed, failedFirstTry, KINDS, observedFrr } from './sign-ins.js';

/** The owners' sign-ins that a forecast is made from. */
export interface Owners {
  /** Monitored sign-ins have one try each, so their rate is the share that would be asked again. */
  mode: 'enforced' | 'monitored';
  tallies: Tally[];
}

/** Enforced sign-ins, unless there are too few of them and enough monitored ones. */
export function ownersAmong(tallies: Tally[]): Owners {
  const watched = tallies.filter(KINDS.watched);
  return observedFrr(tallies).tooFew && countOf(watched) >= MIN_COUNT
    ? { mode: 'monitored', tallies: watched }
    : { mode: 'enforced', tallies: tallies.filter(KINDS.judged) };
}

/**
 * The FRR at the strictness of each of the consecutive `bins`, in one kind of browser or in both.
 *
 * Whoever matched stopped typing, so above the strictness that they met, nobody knows how their other tries would have
 * gone. `low` has them all pass and `high` has them all fail. `rate` starts from the share who would fail a first try,
 * and assumes that retries help as much at the new strictness as they have so far.
 */
export function frrCurve({ mode, tallies }: Owners, bins: number[], browser?: Browser): (Range | null)[] {
  const owners = tallies.filter((tally) => (browser ? tally.browser === browser : tally.browser !== null));
  const total = sizeOf(histogramOfTallies(owners));
  if (total < MIN_COUNT) return bins.map(() => null);

  const below = (some: Tally[]): number[] => countsBelow(histogramOfTallies(some), bins);
  const oddsOf = (some: Tally[]): number => (countOf(some) + 0.5) / (countOf(owners) - countOf(some) + 0.5);
  const [rejected, retried] = [owners.filter(failed), owners.filter(failedFirstTry)];
  const oddsLeftByRetries = oddsOf(rejected) / oddsOf(retried);
  const precision = precisionOf(clustersOf(owners, failed));
  const [surelyFail, mayFail] = [below(rejected), below(owners)];
  const newlyFailFirstTry = below(owners.filter((tally) => !failedFirstTry(tally)));
  const retries = sizeOf(histogramOfTallies(retried));
  return bins.map((_, i) => {
    const most = Math.min(1, mayFail[i]! / total);
    const least = mode === 'monitored' ? most : Math.min(most, surelyFail[i]! / total);
    const firstTry = (retries + newlyFailFirstTry[i]!) / total;
    const estimate = (oddsLeftByRetries * firstTry) / (oddsLeftByRetries * firstTry + 1 - firstTry);
    const rate = Math.min(most, Math.max(least, estimate));
    return { rate, low: rangeOf(least, precision).low, high: rangeOf(most, precision).high };
  });
}

export const forecastFrr = (owners: Owners, strictness: number, browser?: Browser): Range | null =>
  frrCurve(owners, [Math.round(strictness * BINS_PER_POINT)], browser)[0]!;
