import { setImmediate as breathe } from 'node:timers/promises';
import type { Services } from '../../accounts/services.js';
import type { Text } from '../../factors/factor.js';
import { DEVICES, TEXTS, templateName } from '../../factors/rhythm/templates.js';
import type { Device } from '../../rhythm/index.js';
import { type AccountCounts, countHolders } from '../../store/admin-queries.js';
import { refusalsSince } from '../../store/attempts.js';
import { BINS_PER_POINT } from '../../store/daily-stats.js';
import { type Curves, curvesOf, type Eer, eerOf, impostorHistogram } from './curves.js';
import { type Far, farInForce } from './false-accepts.js';
import { type Figure, sum } from './figure.js';
import { dateOf, type Evidence, gatherEvidence, type Rates, ratesOf } from './rates.js';
import { countOf, histogramOf, KINDS, observedFrr, wouldBeChallenged } from './sign-ins.js';

export interface Split extends Far {
  by: 'device' | 'text';
  value: Device | Text;
  observed: Figure;
}

export interface TrendDay {
  date: string;
  completed: number;
  /** Today's includes the sign-ins that are still under way. */
  abandoned: number;
  observed: Figure;
  challenged: Figure;
}

/** How many scores are from `score` up to the next row's. */
export type ScoreRow = Record<'score' | 'owners' | 'abandoned' | 'measured' | 'modelled', number>;

export interface ConsoleOverview extends Rates {
  /** Templates that the FARs do not include yet, just after a large site has started. */
  waiting: number;
  eer: Eer | null;
  curves: Curves;
  scores: ScoreRow[];
  trend: TrendDay[];
  splits: Split[];
  enrolment: AccountCounts & { templates: { text: Text; device: Device; count: number }[] };
  refusals: { reason: string; count: number }[];
}

const BINS_PER_ROW = BINS_PER_POINT;

function scoresOf({ tallies, trials }: Evidence): ScoreRow[] {
  const histograms = {
    owners: histogramOf(tallies.filter((tally) => KINDS.judged(tally) || KINDS.watched(tally))),
    abandoned: histogramOf(tallies.filter(KINDS.abandoned)),
    measured: impostorHistogram(trials.filter(({ text }) => text === 'phrase')),
    modelled: impostorHistogram(trials.filter(({ text }) => text === 'password')),
  };
  const rows = Object.values(histograms).flatMap((bins) =>
    [...bins.keys()].map((bin) => Math.floor(bin / BINS_PER_ROW)),
  );
  const first = Math.min(...rows);
  return Array.from({ length: rows.length && Math.max(...rows) - first + 1 }, (_, i) => {
    const bins = Array.from({ length: BINS_PER_ROW }, (_, j) => (first + i) * BINS_PER_ROW + j);
    const count = (name: keyof typeof histograms): number => sum(bins.map((bin) => histograms[name].get(bin) ?? 0));
    return {
      score: bins[0]! / BINS_PER_POINT,
      owners: count('owners'),
      abandoned: count('abandoned'),
      measured: count('measured'),
      modelled: count('modelled'),
    };
  });
}

function trendOf({ days, today }: Evidence): TrendDay[] {
  const byDay = new Map(days.map(({ day, tallies }) => [day, tallies]));
  const first = days[0]?.day ?? today + 1;
  return Array.from({ length: today - first + 1 }, (_, i) => {
    const tallies = byDay.get(first + i) ?? [];
    return {
      date: dateOf(first + i),
      completed: countOf(tallies.filter(KINDS.completed)),
      abandoned: countOf(tallies.filter(KINDS.abandoned)),
      observed: observedFrr(tallies),
      challenged: wouldBeChallenged(tallies),
    };
  });
}

function splitsOf({ tallies, trials, threshold }: Evidence): Split[] {
  const split = (by: Split['by'], value: Split['value']): Split => {
    const fits = (each: { device: Device; text: Text | null }): boolean => each[by] === value;
    return { by, value, observed: observedFrr(tallies.filter(fits)), ...farInForce(trials.filter(fits), threshold) };
  };
  return [...DEVICES.map((device) => split('device', device)), ...TEXTS.map((text) => split('text', text))];
}

function countTemplates({ store }: Services): Promise<ConsoleOverview['enrolment']['templates']> {
  const kinds = TEXTS.flatMap((text) => DEVICES.map((device) => ({ text, device })));
  return Promise.all(
    kinds.map(async (kind) => ({
      ...kind,
      count: await countHolders(store.reader, templateName(kind.text, kind.device)),
    })),
  );
}

export async function readOverview(
  services: Services,
  period: number | undefined,
  patient: boolean,
): Promise<ConsoleOverview> {
  const [evidence, templates] = await Promise.all([
    gatherEvidence(services, period, patient),
    breathe().then(() => countTemplates(services)),
  ]);
  const refusals = await refusalsSince(services.store.reader, evidence.firstDay);
  await breathe();
  const curves = curvesOf(evidence.tallies, evidence.trials, evidence.threshold);
  await breathe();
  return {
    ...ratesOf(evidence),
    waiting: evidence.waiting,
    eer: eerOf(curves, 'modelled') ?? eerOf(curves, 'measured'),
    curves,
    scores: scoresOf(evidence),
    trend: trendOf(evidence),
    splits: splitsOf(evidence),
    enrolment: { ...evidence.accounts, templates },
    refusals,
  };
}
