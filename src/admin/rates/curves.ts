import { type Browser, SCORE_RANGE, STRICTNESS } from '../../rhythm/index.js';
import { BINS_PER_POINT, binOf, type Tally } from '../../store/daily-stats.js';
import { farCurve } from './false-accepts.js';
import type { Trial } from './far-estimate.js';
import type { Figure, Range } from './figure.js';
import { frrCurve, type Owners, ownersAmong } from './frr-forecast.js';
import { histogramOfTallies, histogramOfTrials, quantileBin } from './histogram.js';

/** The rates in one kind of browser. Each is null while there is too little to tell. */
export type BrowserPoint = Record<'frr' | 'person' | 'script', Range | null>;

/** The rates at one strictness, which the JSON calls `threshold`. */
export interface Point extends Record<Browser, BrowserPoint> {
  threshold: number;
  /** Of all sign-ins. */
  frr: Range | null;
  /** These two are of a new browser. */
  measured: Range | null;
  modelled: Range | null;
}

export interface Curves {
  owners: Owners['mode'];
  points: Point[];
}

/** Of known browsers, where most sign-ins are. */
export interface Eer extends Range {
  threshold: number;
  /** Which FAR was the higher there. */
  far: 'measured' | 'modelled';
}

/** The curves reach past this share of the owners' scores, and of the impostors'. */
const REACH = { owners: 0.4, impostors: 0.7 };

/** The strictnesses worth drawing: around the presets and the one in force, and on to where each rate is high. */
function binsToDraw(owners: Tally[], trials: Trial[], strictness: number): number[] {
  const people = trials.filter(({ browser, attacker }) => browser === 'new' && attacker !== 'script');
  const marks = [
    binOf(Math.min(strictness, STRICTNESS.relaxed) - 1),
    binOf(Math.max(strictness, STRICTNESS.strict) + 1),
    quantileBin(histogramOfTrials(people), REACH.impostors),
    quantileBin(histogramOfTallies(owners), REACH.owners),
  ].filter((bin) => bin !== undefined);
  const first = Math.max(binOf(SCORE_RANGE.min) + 1, Math.min(...marks));
  const last = Math.min(binOf(SCORE_RANGE.max), Math.max(...marks));
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}

const rangeIfEnough = ({ rate, low, high, tooFew }: Figure): Range | null =>
  tooFew ? null : { rate: rate!, low, high };

function pointsAt(owners: Owners, trials: Trial[], strictnesses: number[]): Point[] {
  const bins = strictnesses.map((strictness) => Math.round(strictness * BINS_PER_POINT));
  const frr = {
    all: frrCurve(owners, bins),
    known: frrCurve(owners, bins, 'known'),
    new: frrCurve(owners, bins, 'new'),
  };
  const farAt = { known: farCurve(trials, 'known'), new: farCurve(trials, 'new') };
  return strictnesses.map((strictness, i) => {
    const far = { known: farAt.known(strictness), new: farAt.new(strictness) };
    const inBrowser = (browser: Browser): BrowserPoint => ({
      frr: frr[browser][i]!,
      person: rangeIfEnough(far[browser].person),
      script: rangeIfEnough(far[browser].script),
    });
    return {
      threshold: strictness,
      frr: frr.all[i]!,
      measured: rangeIfEnough(far.new.measured),
      modelled: rangeIfEnough(far.new.modelled),
      known: inBrowser('known'),
      new: inBrowser('new'),
    };
  });
}

export const pointAt = (tallies: Tally[], trials: Trial[], strictness: number): Point =>
  pointsAt(ownersAmong(tallies), trials, [strictness])[0]!;

export function curvesOf(tallies: Tally[], trials: Trial[], strictness: number): Curves {
  const owners = ownersAmong(tallies);
  const strictnesses = binsToDraw(owners.tallies, trials, strictness).map((bin) => bin / BINS_PER_POINT);
  return { owners: owners.mode, points: pointsAt(owners, trials, strictnesses) };
}

/** Where the FRR meets the FAR of people, with the meetings of their lower and upper bounds as its interval. */
export function eerOf(curves: Curves, trials: Trial[]): Eer | null {
  const points = curves.points.map(({ threshold, known }) => ({ threshold, ...known }));
  if (!points[0]?.frr || !points[0].person) return null;
  const crossing = (line: keyof Range): { rate: number; threshold: number } | undefined => {
    const excess = (point: BrowserPoint): number => point.person![line] - point.frr![line];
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
  const far = farCurve(trials, 'known')(middle.threshold).person.source === 'model' ? 'modelled' : 'measured';
  return { ...middle, low: crossing('low')?.rate ?? 0, high: crossing('high')?.rate ?? 1, far };
}
