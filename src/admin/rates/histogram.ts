import { type Browser, thresholdOf } from '../../rhythm/index.js';
import { BINS_PER_POINT, binOf, type Tally } from '../../store/daily-stats.js';
import type { Trial } from './far-estimate.js';
import { sum } from './figure.js';

/**
 * How many scores are in each bin. Each score is taken less its browser's threshold at strictness 0, which makes it
 * the highest strictness that it would pass, and puts known and new browsers on one scale.
 */
export type Histogram = Map<number, number>;

const zeroBinOf = (browser: Browser): number => Math.round(BINS_PER_POINT * thresholdOf(0, browser));

function add(histogram: Histogram, bin: number, count: number): void {
  if (count) histogram.set(bin, (histogram.get(bin) ?? 0) + count);
}

/** Sign-ins of format 1 are left out: another matcher gave their scores. */
export function histogramOfTallies(tallies: Tally[]): Histogram {
  const histogram: Histogram = new Map();
  for (const { browser, bins, firstBin } of tallies) {
    if (!browser) continue;
    const first = firstBin - zeroBinOf(browser);
    for (let i = 0; i < bins.length; i++) add(histogram, first + i, bins[i]!);
  }
  return histogram;
}

export function histogramOfTrials(trials: Trial[]): Histogram {
  const histogram: Histogram = new Map();
  for (const { browser, scores } of trials) {
    const zero = zeroBinOf(browser);
    for (const score of scores) add(histogram, binOf(score) - zero, 1);
  }
  return histogram;
}

export const sizeOf = (histogram: Histogram): number => sum([...histogram.values()]);

/** For each of the consecutive `bins`, how many scores are in lower ones. */
export function countsBelow(histogram: Histogram, bins: number[]): number[] {
  let below = sum([...histogram].map(([bin, count]) => (bin < bins[0]! ? count : 0)));
  return bins.map((bin) => {
    const before = below;
    below += histogram.get(bin) ?? 0;
    return before;
  });
}

/** The bin by which this share of the scores is reached, unless there are none. */
export function quantileBin(histogram: Histogram, share: number): number | undefined {
  let left = share * sizeOf(histogram);
  for (const [bin, count] of [...histogram].sort(([a], [b]) => a - b)) {
    left -= count;
    if (left <= 0) return bin;
  }
  return undefined;
}
