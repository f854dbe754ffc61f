import type { Row } from '../../meter/lists/list.js';
import type { Model } from '../../meter/model/model.js';
import { findRank } from '../../meter/modules/rank.js';
import { type Accuracy, measureAccuracy } from './accuracy.js';
import { BROKEN_GROUPS, findGroup, GROUPS, type Group } from './attacks.js';
import { type Estimator, listAblations, listEstimators } from './estimators.js';
import { countByBin, measureDivergence, scoreGoodness, sum } from './statistics.js';

export interface Result {
  readonly name: string;
  /** For each group, how many scores fall in each bin from 0 to 10. */
  readonly histograms: Record<Group, number[]>;
  /** From the unbroken group to brute force, word list and rules. NaN where a group is empty. */
  readonly divergences: number[];
  readonly goodness: number;
  /** Present when the list has reference guess numbers. */
  readonly accuracy: Accuracy | undefined;
}

export interface Report {
  readonly sizes: Record<Group, number>;
  readonly results: Result[];
  readonly ablations: Result[];
}

export interface Experiment {
  readonly model: Model;
  /** The attacker's folded words. Without it, the attacker has the model's ranked passwords. */
  readonly wordList?: ReadonlySet<string> | undefined;
  readonly ablate?: boolean | undefined;
}

/** NIST's dictionary check asks for at least 50,000 entries. */
const NIST_DICTIONARY = Math.log10(50_000);

function forEachGroup<T>(make: (group: Group) => T): Record<Group, T> {
  return Object.fromEntries(GROUPS.map((group) => [group, make(group)])) as Record<Group, T>;
}

/** The experiment of Galbally, Coisel and Sanchez: how far apart does a meter put what attacks find and miss? */
export function runExperiment(rows: readonly Row[], { model, wordList, ablate }: Experiment): Report {
  const rank = (folded: string): number => Math.min(...model.map((layer) => findRank(layer, folded)));
  const isListed = (folded: string): boolean => wordList?.has(folded) ?? rank(folded) < Infinity;
  const groups = rows.map(({ password }) => findGroup(password, isListed, model[0].parameters));
  const hasReference = rows.every(({ guesses }) => guesses !== undefined);

  function measure({ name, estimate }: Estimator): Result {
    const estimates = rows.map(({ password }) => {
      const { score, guessesLog10, acceptable } = estimate(password);
      return { score, guessesLog10, acceptable };
    });
    const histograms = forEachGroup((group) =>
      countByBin(estimates.filter((_, i) => groups[i] === group).map(({ score }) => score)),
    );
    const divergences = BROKEN_GROUPS.map((group) =>
      sum(histograms.unbroken) && sum(histograms[group])
        ? measureDivergence(histograms.unbroken, histograms[group])
        : Number.NaN,
    );
    const goodness = scoreGoodness(divergences[0]!, divergences[1]!, divergences[2]!);
    return {
      name,
      histograms,
      divergences,
      goodness,
      accuracy: hasReference ? measureAccuracy(rows, estimates) : undefined,
    };
  }

  return {
    sizes: forEachGroup((group) => groups.filter((found) => found === group).length),
    results: listEstimators(model, (folded) => rank(folded) <= NIST_DICTIONARY).map(measure),
    ablations: ablate ? listAblations(model).map(measure) : [],
  };
}
