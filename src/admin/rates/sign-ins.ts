import { CLUSTERS, type Facts, type Tally } from '../../store/daily-stats.js';
import { type Cluster, type Figure, figureOf, type Source, sum } from './figure.js';

export type Test = (facts: Facts) => boolean;

const completed: Test = ({ outcome, label }) => outcome !== 'open' && label !== 'impostor';
const unfinished: Test = ({ outcome, monitor, label }) => outcome === 'open' && !monitor && label === null;

/** The kinds of sign-in that the figures are made of. Whoever completed one is taken for the owner until disowned. */
export const KINDS = {
  completed,
  unfinished,
  /** Completed under enforcement, with at least one rhythm try. */
  judged: (facts) => completed(facts) && !facts.monitor && facts.tries > 0,
  /** Rhythm was enforced and never tried: a remembered browser, an enrolment, or straight to a code. */
  unjudged: (facts) => completed(facts) && !facts.monitor && facts.tries === 0,
  abandoned: (facts) => unfinished(facts) && facts.tries > 0,
  monitored: (facts) => completed(facts) && facts.monitor === 1,
  watched: (facts) => completed(facts) && facts.monitor === 1 && facts.tries > 0,
  disowned: ({ label }) => label === 'impostor',
} satisfies Record<string, Test>;

export const failed: Test = ({ matched }) => !matched;
export const failedFirstTry: Test = ({ matched, tries }) => !matched || tries > 1;

export const countOf = (tallies: Tally[]): number => sum(tallies.map(({ clusters }) => sum(clusters)));

export function clustersOf(tallies: Tally[], isEvent: Test): Cluster[] {
  const clusters = Array.from({ length: CLUSTERS }, () => ({ events: 0, count: 0 }));
  for (const tally of tallies) {
    const events = isEvent(tally) ? 1 : 0;
    clusters.forEach((cluster, i) => {
      cluster.count += tally.clusters[i]!;
      cluster.events += events * tally.clusters[i]!;
    });
  }
  return clusters;
}

function shareOf(source: Source, tallies: Tally[], among: Test, isEvent: Test): Figure {
  return figureOf(source, clustersOf(tallies.filter(among), isEvent));
}

const reportedAs =
  (who: Facts['label']): Test =>
  ({ label, tries }) =>
    label === who && tries > 0;

/** Rhythm failed, and a code then completed the sign-in. */
export const observedFrr = (tallies: Tally[]): Figure => shareOf('completed', tallies, KINDS.judged, failed);
export const firstTryFrr = (tallies: Tally[]): Figure => shareOf('completed', tallies, KINDS.judged, failedFirstTry);
export const confirmedFrr = (tallies: Tally[]): Figure => shareOf('reported', tallies, reportedAs('owner'), failed);
export const confirmedFar = (tallies: Tally[]): Figure =>
  shareOf('reported', tallies, reportedAs('impostor'), (facts) => !failed(facts));

export const wouldBeChallenged = (tallies: Tally[]): Figure => shareOf('unlabelled', tallies, KINDS.watched, failed);
export const withoutSample = (tallies: Tally[]): Figure =>
  shareOf('unlabelled', tallies, KINDS.monitored, ({ sampled }) => !sampled);

/** How many scores are in each bin. */
export function histogramOf(tallies: Tally[]): Map<number, number> {
  const first = tallies.reduce((least, { firstBin }) => Math.min(least, firstBin), 0);
  const end = tallies.reduce((most, { firstBin, bins }) => Math.max(most, firstBin + bins.length), 0);
  const counts = new Float64Array(end - first);
  for (const { bins, firstBin } of tallies) {
    for (let i = 0; i < bins.length; i++) counts[firstBin - first + i]! += bins[i]!;
  }
  return new Map([...counts].flatMap((count, i) => (count ? [[first + i, count]] : [])));
}
