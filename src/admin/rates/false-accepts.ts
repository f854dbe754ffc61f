import { TEXTS } from '../../factors/rhythm/templates.js';
import { type Browser, thresholdOf } from '../../rhythm/index.js';
import { NEW_ACCOUNT_MS } from '../../store/daily-stats.js';
import type { Trial } from './far-estimate.js';
import { type Cluster, type Figure, figureOf } from './figure.js';
import { type Comparison, noteSway, withoutFewClusters } from './steering.js';

/** How often someone with the password gets in within their tries, from one kind of browser. */
export interface Far {
  /** Phrase templates against other users' real entries. */
  measured: Figure;
  /** Password templates against modelled people. */
  modelled: Figure;
  /** The higher of those two, since a thief takes the easier text. */
  person: Figure;
  /** Templates of the easier text against modelled scripts. */
  script: Figure;
}

/** The oldest accounts' shares of the templates, each of which a FAR is compared with. */
const OLDEST_SHARES = [1 / 8, 1 / 4, 1 / 2];

function scoresByTypist(trials: Trial[]): number[][] {
  const scores = new Map<string, number[]>();
  for (const trial of trials) {
    trial.typists.forEach((typist, i) => {
      if (!scores.has(typist)) scores.set(typist, []);
      scores.get(typist)!.push(trial.scores[i]!);
    });
  }
  return [...scores.values()];
}

function accepted(scores: number[], threshold: number): Cluster {
  let events = 0;
  for (let i = 0; i < scores.length; i++) if (scores[i]! >= threshold) events++;
  return { events, count: scores.length };
}

/** Gives a rate of some trials as a function of the threshold. */
type Rate = (threshold: number) => Figure;

function rateOf(attacker: Trial['attacker'], trials: Trial[]): Rate {
  const byTemplate = trials.map(({ scores }) => scores);
  // Some templates are easy to pass and some people pass easily, so real trials cluster both ways.
  const groupings = attacker === 'other_user' ? [byTemplate, scoresByTypist(trials)] : [byTemplate];
  const source = attacker === 'other_user' ? 'other_users' : 'model';
  return (threshold) =>
    figureOf(source, ...groupings.map((groups) => groups.map((scores) => accepted(scores, threshold))));
}

/** The highest of the figures that have enough trials, or else the one that is nearest to having them. */
function highest(figures: Figure[]): Figure {
  const enough = figures.filter(({ tooFew }) => !tooFew);
  return enough.toSorted((a, b) => b.rate! - a.rate!)[0] ?? figures.toSorted((a, b) => b.count - a.count)[0]!;
}

function farCurveWith(makeRate: typeof rateOf, trials: Trial[], browser: Browser): (strictness: number) => Far {
  const rateFor = (attacker: Trial['attacker'], text: Trial['text']): Rate =>
    makeRate(
      attacker,
      trials.filter((trial) => trial.browser === browser && trial.attacker === attacker && trial.text === text),
    );
  const [measuredAt, modelledAt] = [rateFor('other_user', 'phrase'), rateFor('person', 'password')];
  const scripts = TEXTS.map((text) => rateFor('script', text));
  return (strictness) => {
    const threshold = thresholdOf(strictness, browser);
    const [measured, modelled] = [measuredAt(threshold), modelledAt(threshold)];
    const script = highest(scripts.map((scriptAt) => scriptAt(threshold)));
    return { measured, modelled, person: highest([modelled, measured]), script };
  };
}

/** Gives the FARs as a function of a strictness that every account has. */
export const farCurve = (trials: Trial[], browser: Browser): ((strictness: number) => Far) =>
  farCurveWith(rateOf, trials, browser);

/** As `rateOf`, and notes where the newest accounts, or a few, sway the rate. */
function checkedRateOf(attacker: Trial['attacker'], trials: Trial[], now: number): Rate {
  const oldestFirst = trials.toSorted((a, b) => a.createdAt - b.createdAt);
  const established = trials.filter(({ createdAt }) => now - createdAt >= NEW_ACCOUNT_MS);
  return (threshold) => {
    const compare = (accounts: Comparison['accounts'], rest: Trial[]): Comparison => ({
      accounts,
      figure: rateOf(attacker, rest)(threshold),
    });
    const whole = rateOf(attacker, trials)(threshold);
    const byTemplate = trials.map(({ scores }) => accepted(scores, threshold));
    return noteSway(whole, [
      compare('new', established),
      ...OLDEST_SHARES.map((share) => compare('newer', oldestFirst.slice(0, share * trials.length))),
      ...withoutFewClusters(whole, byTemplate),
    ]);
  };
}

/** As things stand: an account with a strictness of its own is judged by that, and the rest by the site's. */
export function farInForce(trials: Trial[], browser: Browser, site: number, now: number): Far {
  const levelled = trials.map((trial) => {
    const { threshold: own, scores } = trial;
    return own === null ? trial : { ...trial, scores: scores.map((score) => score - own + site) };
  });
  return farCurveWith((attacker, some) => checkedRateOf(attacker, some, now), levelled, browser)(site);
}
