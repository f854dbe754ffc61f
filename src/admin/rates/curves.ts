import { SCORE_RANGE, STRICTNESS } from '../../rhythm/index.js';
import { BINS_PER_POINT, binOf, type Tally } from '../../store/daily-stats.js';
import { farCurve } from './false-accepts.js';
import type { Trial } from './far-estimate.js';
import { type Figure, MIN_COUNT, precisionOf, type Range, rangeOf, sum } from './figure.js';
import { clustersOf, countOf, failed, failedFirstTry, histogramOf, KINDS, observedFrr } from './sign-ins.js';

export interface Point {
  threshold: number;
  frr: Range | null;
  measured: Range | null;
  modelled: Range | null;
}

export interface Curves {
  /** Where `frr` comes from. Monitored sign-ins have one try each, so theirs is the share that would be asked again. */
  owners: 'enforced' | 'monitored';
  points: Point[];
}

export interface Eer extends Range {
  threshold: number;
  /** The FAR that the FRR was crossed with. */
  far: 'measured' | 'modelled';
}

/** The share of the owners' scores, and of the impostors', that the curves reach past. */
const REACH = { owners: 0.6, impostors: 0.6 };

const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));

/** For each of the ascending `bins`, how many scores are in lower ones. */
function countsBelow(histogram: Map<number, number>, bins: number[]): number[] {
  let below = sum([...histogram].map(([bin, count]) => (bin < bins[0]! ? count : 0)));
  return bins.map((bin) => {
    const before = below;
    below += histogram.get(bin) ?? 0;
    return before;
  });
}

/**
 * The FRR at each threshold. Whoever matched stopped typing, so above the threshold that they met, nobody knows how
 * their other tries would have gone. `low` has them all pass and `high` has them all fail. `rate` starts from the
 * share who would fail a first try, and has retries cut the odds of failing as much as they have been seen to.
 */
function frrCurve(owners: Tally[], bins: number[]): (Range | null)[] {
  const below = (tallies: Tally[]): number[] => countsBelow(histogramOf(tallies), bins);
  const scored = (tallies: Tally[]): number => sum([...histogramOf(tallies).values()]);
  const [rejected, retried] = [owners.filter(failed), owners.filter(failedFirstTry)];
  const total = scored(owners);
  if (total < MIN_COUNT) return bins.map(() => null);

  const oddsOf = (some: Tally[]): number => (countOf(some) + 0.5) / (countOf(owners) - countOf(some) + 0.5);
  const cut = oddsOf(rejected) / oddsOf(retried);
  const precision = precisionOf(clustersOf(owners, failed));
  const [surely, atMost, alsoFirst] = [
    below(rejected),
    below(owners),
    below(owners.filter((each) => !failedFirstTry(each))),
  ];
  const retries = scored(retried);
  const oneTryEach = owners.every(({ monitor }) => monitor);
  return bins.map((_, i) => {
    const most = atMost[i]! / total;
    const least = oneTryEach ? most : surely[i]! / total;
    const first = (retries + alsoFirst[i]!) / total;
    const rate = clamp((cut * first) / (cut * first + 1 - first), least, most);
    return { rate, low: rangeOf(least, precision).low, high: rangeOf(most, precision).high };
  });
}

function quantileBin(histogram: Map<number, number>, share: number): number[] {
  let left = share * sum([...histogram.values()]);
  for (const [bin, count] of [...histogram].sort(([a], [b]) => a - b)) {
    left -= count;
    if (left <= 0) return [bin];
  }
  return [];
}

export function impostorHistogram(trials: Trial[]): Map<number, number> {
  const histogram = new Map<number, number>();
  for (const { scores } of trials) {
    for (const bin of scores.map(binOf)) histogram.set(bin, (histogram.get(bin) ?? 0) + 1);
  }
  return histogram;
}

/** The thresholds worth drawing: around the presets and the one in force, from the impostors' middle to the owners'. */
function binsToDraw(owners: Tally[], trials: Trial[], threshold: number): number[] {
  const marks = [
    binOf(Math.min(threshold, STRICTNESS.relaxed) - 1),
    binOf(Math.max(threshold, STRICTNESS.strict) + 1),
    ...quantileBin(impostorHistogram(trials), REACH.impostors),
    ...quantileBin(histogramOf(owners), REACH.owners),
  ];
  const first = Math.max(binOf(SCORE_RANGE.min) + 1, Math.min(...marks));
  const last = Math.min(binOf(SCORE_RANGE.max), Math.max(...marks));
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}

const rangeIfEnough = ({ rate, low, high, tooFew }: Figure): Range | null =>
  tooFew ? null : { rate: rate!, low, high };

export function curvesOf(tallies: Tally[], trials: Trial[], threshold: number): Curves {
  const watched = tallies.filter(KINDS.watched);
  const monitoring = observedFrr(tallies).tooFew && countOf(watched) >= MIN_COUNT;
  const owners = monitoring ? watched : tallies.filter(KINDS.judged);
  const bins = binsToDraw(owners, trials, threshold);
  const frr = frrCurve(owners, bins);
  const farAt = farCurve(trials);
  const points = bins.map((bin, i) => {
    const { measured, modelled } = farAt(bin / BINS_PER_POINT);
    return {
      threshold: bin / BINS_PER_POINT,
      frr: frr[i]!,
      measured: rangeIfEnough(measured),
      modelled: rangeIfEnough(modelled),
    };
  });
  return { owners: monitoring ? 'monitored' : 'enforced', points };
}

/** Where the FRR curve meets a FAR curve, with the meetings of their lower and upper bounds as its interval. */
export function eerOf({ points }: Curves, far: Eer['far']): Eer | null {
  if (!points[0]?.frr || !points[0][far]) return null;
  const crossing = (line: keyof Range): { rate: number; threshold: number } | undefined => {
    const excess = (point: Point): number => point[far]![line] - point.frr![line];
    const index = points.findIndex((point) => excess(point) <= 0);
    if (index < 0) return undefined;
    const [before, after] = [points[Math.max(0, index - 1)]!, points[index]!];
    const part = index ? excess(before) / (excess(before) - excess(after)) : 0;
    const between = (from: number, to: number): number => from + part * (to - from);
    return {
      rate: between(before.frr![line], after.frr![line]),
      threshold: between(before.threshold, after.threshold),
    };
  };
  const middle = crossing('rate');
  if (!middle) return null;
  return { ...middle, low: crossing('low')?.rate ?? 0, high: crossing('high')?.rate ?? 1, far };
}
