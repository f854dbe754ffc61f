import { MAX_TRIES } from '../../rhythm/index.js';
import { CLUSTERS, type Facts, type Tally } from '../../store/daily-stats.js';
import { type Cluster, type Figure, figureOf, type Source, sum } from './figure.js';
import { noteSway, withoutFewClusters } from './steering.js';

export type Test = (facts: Facts) => boolean;

const completed: Test = ({ outcome, label }) => outcome !== 'open' && label !== 'impostor';
const unfinished: Test = ({ outcome, monitor, label }) => outcome === 'open' && !monitor && label === null;
const leftByOwner: Test = ({ outcome, monitor, label }) =>
  outcome === 'open' && !monitor && (label === 'retried' || label === 'owner');

/** The kinds of sign-in that the figures are made of. Whoever completed one is taken for the owner until it is reported. */
export const KINDS = {
  completed,
  unfinished,
  /**
   * An owner's, in which enforced rhythm had its say: completed after a try, or left with every try spent. An owner
   * who leaves to look for a code has no try left when they come back, so that rejection is counted once.
   */
  judged: (facts) =>
    leftByOwner(facts) ? facts.tries >= MAX_TRIES : completed(facts) && !facts.monitor && facts.tries > 0,
  /** Rhythm was enforced and never tried: a remembered browser, an enrolment, or straight to a strong proof. */
  unjudged: (facts) => completed(facts) && !facts.monitor && facts.tries === 0,
  /** Left by the owner with tries to spare. */
  restarted: (facts) => leftByOwner(facts) && facts.tries < MAX_TRIES,
  abandoned: (facts) => unfinished(facts) && facts.tries > 0,
  monitored: (facts) => completed(facts) && facts.monitor === 1,
  /** Monitored, and scored. */
  watched: (facts) => completed(facts) && facts.monitor === 1 && facts.tries > 0,
  disowned: ({ label }) => label === 'impostor',
} satisfies Record<string, Test>;

export const failed: Test = ({ matched }) => !matched;
export const failedFirstTry: Test = ({ matched, tries }) => !matched || tries > 1;
export const scoredOwner: Test = (facts) => KINDS.judged(facts) || KINDS.watched(facts);

export const countOf = (tallies: Tally[]): number => sum(tallies.map(({ clusters }) => sum(clusters)));

export function clustersOf(tallies: Tally[], isEvent: Test): Cluster[] {
  const clusters = Array.from({ length: CLUSTERS }, () => ({ events: 0, count: 0 }));
  for (const tally of tallies) {
    const events = isEvent(tally) ? 1 : 0;
    for (let i = 0; i < CLUSTERS; i++) {
      clusters[i]!.count += tally.clusters[i]!;
      clusters[i]!.events += events * tally.clusters[i]!;
    }
  }
  return clusters;
}

function shareOf(source: Source, tallies: Tally[], among: Test, isEvent: Test): Figure {
  const counted = tallies.filter(among);
  const clusters = clustersOf(counted, isEvent);
  const whole = figureOf(source, clusters);
  const established = counted.filter(({ newAccount }) => !newAccount);
  return noteSway(whole, [
    { accounts: 'new', figure: figureOf(source, clustersOf(established, isEvent)) },
    ...withoutFewClusters(whole, clusters),
  ]);
}

/** As `observedFrr` and `wouldBeChallenged`, with no look at who sways them: for every day, that would slow the page. */
export const ratesOfDay = (tallies: Tally[]): Record<'observed' | 'challenged', Figure> => ({
  observed: figureOf('completed', clustersOf(tallies.filter(KINDS.judged), failed)),
  challenged: figureOf('unlabelled', clustersOf(tallies.filter(KINDS.watched), failed)),
});

const reportedAs =
  (who: Facts['label']): Test =>
  ({ label, tries }) =>
    label === who && tries > 0;

/** Rhythm failed, and the owner then needed a strong proof. */
export const observedFrr = (tallies: Tally[]): Figure => shareOf('completed', tallies, KINDS.judged, failed);
export const firstTryFrr = (tallies: Tally[]): Figure => shareOf('completed', tallies, KINDS.judged, failedFirstTry);
export const confirmedFrr = (tallies: Tally[]): Figure => shareOf('reported', tallies, reportedAs('owner'), failed);
export const confirmedFar = (tallies: Tally[]): Figure =>
  shareOf('reported', tallies, reportedAs('impostor'), (facts) => !failed(facts));

export const wouldBeChallenged = (tallies: Tally[]): Figure => shareOf('unlabelled', tallies, KINDS.watched, failed);
export const withoutSample = (tallies: Tally[]): Figure =>
  shareOf('unlabelled', tallies, KINDS.monitored, ({ sampled }) => !sampled);
