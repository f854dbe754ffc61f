// The curves and tables that lie one level below the overview.
import { setImmediate as yieldToRequests } from 'node:timers/promises';
import type { Services } from '../../accounts/services.js';
import type { Text } from '../../factors/factor.js';
import { DEVICES, TEXTS, templateName } from '../../factors/rhythm/templates.js';
import { WEAK_IN_USE } from '../../flow/sign-in/monitor.js';
import type { Device } from '../../rhythm/index.js';
import { type AccountCounts, countHolders } from '../../store/admin-queries.js';
import { refusalsSince } from '../../store/attempts.js';
import { BINS_PER_POINT } from '../../store/daily-stats.js';
import { type Curves, curvesOf, type Eer, eerOf } from './curves.js';
import { dateOf, type Evidence } from './evidence.js';
import { farInForce } from './false-accepts.js';
import type { Trial } from './far-estimate.js';
import { type Figure, NEEDS, sum } from './figure.js';
import { type Histogram, histogramOfTallies, histogramOfTrials } from './histogram.js';
import { countOf, KINDS, observedFrr, ratesOfDay, scoredOwner } from './sign-ins.js';
import { withoutClusters } from './steering.js';

/** The FRR is of all browsers, and the FARs are of a new one. */
export interface Split extends Record<'observed' | 'measured' | 'modelled', Figure> {
  by: 'device' | 'text';
  value: Device | Text;
}

export interface TrendDay {
  date: string;
  completed: number;
  /** Today's includes the sign-ins that are still under way. */
  abandoned: number;
  /** These two are at whichever strictness was in force that day. */
  observed: Figure;
  challenged: Figure;
}

/** How many scores would pass a strictness of `score`, and not that of the next row. Impostors are in a new browser. */
export type ScoreRow = Record<'score' | 'owners' | 'abandoned' | 'measured' | 'modelled', number>;

export interface Details {
  eer: Eer | null;
  curves: Curves;
  /** What a rate needs before it is on a curve. */
  needs: typeof NEEDS;
  scores: ScoreRow[];
  trend: TrendDay[];
  splits: Split[];
  enrolment: AccountCounts & { templates: { text: Text; device: Device; count: number }[] };
  refusals: { reason: string; count: number }[];
}

function scoresOf({ all, typical, trials }: Evidence): ScoreRow[] {
  const ofAttacker = (attacker: Trial['attacker']): Histogram =>
    histogramOfTrials(trials.filter((trial) => trial.attacker === attacker && trial.browser === 'new'));
  const histograms = {
    owners: histogramOfTallies(typical.filter(scoredOwner)),
    abandoned: histogramOfTallies(all.filter(KINDS.abandoned)),
    measured: ofAttacker('other_user'),
    modelled: ofAttacker('person'),
  };
  const points = Object.values(histograms).flatMap((bins) =>
    [...bins.keys()].map((bin) => Math.floor(bin / BINS_PER_POINT)),
  );
  const first = Math.min(...points);
  return Array.from({ length: points.length && Math.max(...points) - first + 1 }, (_, i) => {
    const bins = Array.from({ length: BINS_PER_POINT }, (_, j) => (first + i) * BINS_PER_POINT + j);
    const count = (name: keyof typeof histograms): number =>
      Math.round(sum(bins.map((bin) => histograms[name].get(bin) ?? 0)));
    return {
      score: first + i,
      owners: count('owners'),
      abandoned: count('abandoned'),
      measured: count('measured'),
      modelled: count('modelled'),
    };
  });
}

function trendOf({ days, firstDay, today, busyClusters }: Evidence): TrendDay[] {
  const byDay = new Map(days.map(({ day, tallies }) => [day, tallies]));
  return Array.from({ length: days.length && today - firstDay + 1 }, (_, i) => {
    const all = byDay.get(firstDay + i) ?? [];
    return {
      date: dateOf(firstDay + i),
      completed: countOf(all.filter(KINDS.completed)),
      abandoned: countOf(all.filter(KINDS.abandoned)),
      ...ratesOfDay(withoutClusters(all, busyClusters)),
    };
  });
}

function splitsOf({ inForce, trials, strictness, now }: Evidence): Split[] {
  const people = trials.filter(({ attacker }) => attacker !== 'script');
  const split = (by: Split['by'], value: Split['value']): Split => {
    const fits = (each: { device: Device; text: Text | null }): boolean => each[by] === value;
    const { measured, modelled } = farInForce(people.filter(fits), 'new', strictness, now);
    return { by, value, observed: observedFrr(inForce.filter(fits)), measured, modelled };
  };
  return [...DEVICES.map((device) => split('device', device)), ...TEXTS.map((text) => split('text', text))];
}

function countTemplates({ store }: Services): Promise<Details['enrolment']['templates']> {
  const kinds = TEXTS.flatMap((text) => DEVICES.map((device) => ({ text, device })));
  return Promise.all(
    kinds.map(async (kind) => ({
      ...kind,
      count: await countHolders(store.reader, templateName(kind.text, kind.device)),
    })),
  );
}

export async function readDetails(services: Services, evidence: Evidence): Promise<Details> {
  const [templates, refusals] = await Promise.all([
    countTemplates(services),
    refusalsSince(services.store.reader, evidence.firstDay),
  ]);
  await yieldToRequests();
  const curves = curvesOf(evidence.typical, evidence.trials, evidence.strictness);
  await yieldToRequests();
  return {
    eer: eerOf(curves, evidence.trials),
    curves,
    needs: NEEDS,
    scores: scoresOf(evidence),
    trend: trendOf(evidence),
    splits: splitsOf(evidence),
    enrolment: { ...evidence.accounts, templates },
    refusals: refusals.filter(({ reason }) => reason !== WEAK_IN_USE),
  };
}
