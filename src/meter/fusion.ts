import { KIND, type Layer, type Scale } from './model/model.js';
import type { Split } from './modules/split.js';

/** What the modules that read a password whole make of it. `rank` is Infinity for one that is not listed. */
export interface Costs {
  readonly adaptive: number;
  readonly hierarchical: number;
  readonly rank: number;
  readonly capitals: number;
}

/** Least-squares weights for the logarithm of a reference attack's guess count: see docs/research/meter-accuracy.md. */
const WEIGHTS = { adaptive: 0.37, hierarchical: 0.12, split: 0.36, capitals: 1.25 };
/** The most that capitals add to a listed password, whose own may be on the list. */
const MAX_LISTED_CAPITALS = 2.5;

/**
 * How many times the split's cost a chain's may be. One word with trimmings falls to mangling rules, and a string of
 * words to a list of sentences, whatever the chains think.
 */
const LEEWAY = { usual: 2, oneWord: 1.3, manyWords: 1 };
/** Up to this cost the usual leeway holds: the chains' verdict is "weak" there anyway, and they grade it better. */
const TRUSTED_COST = 11;

/**
 * The most that a chain's cost may be. Chains look back a few characters, so they take every long text for a strong
 * one: the more of a password is made in ways that they cannot see, the nearer they are held to the split's cost.
 */
function findCeiling({ cost, coverage, length, words }: Split): number {
  const patterned = coverage[KIND.repeat]! + coverage[KIND.sequence]! + coverage[KIND.walk]! + coverage[KIND.date]! / 2;
  const known = coverage[KIND.phrase]! + coverage[KIND.password]! + coverage[KIND.personal]! + coverage[KIND.site]!;
  const unseen = Math.min(1, (patterned + known + coverage[KIND.disguise]!) / Math.max(1, length));
  // Scraps of two letters, which any text can be cut into, are not words.
  const isWordy = words >= 3 && length >= 2.2 * words;
  const leeway = words === 1 ? LEEWAY.oneWord : isWordy ? LEEWAY.manyWords : LEEWAY.usual;
  return Math.max(cost * (leeway - (leeway - 1) * unseen), Math.min(TRUSTED_COST, cost * LEEWAY.usual));
}

/** The logarithm of the number of guesses that a password outlasts. */
export function estimateGuesses(costs: Costs, split: Split): number {
  const ceiling = findCeiling(split);
  const capitals = WEIGHTS.capitals * costs.capitals;
  const modelled =
    WEIGHTS.adaptive * Math.min(costs.adaptive, ceiling) +
    WEIGHTS.hierarchical * Math.min(costs.hierarchical, ceiling) +
    WEIGHTS.split * split.cost;
  return Math.min(modelled + capitals, costs.rank + Math.min(capitals, MAX_LISTED_CAPITALS));
}

export type FusedModule = 'adaptive' | 'hierarchical' | 'rank' | 'split';

/** The estimate as it would be without one module, whose nearest kin speaks for it. */
export function estimateWithout(module: FusedModule, costs: Costs, split: Split): number {
  if (module === 'split') return estimateGuesses(costs, { ...split, cost: costs.adaptive });
  const standIns = { adaptive: costs.hierarchical, hierarchical: costs.adaptive, rank: Infinity };
  return estimateGuesses({ ...costs, [module]: standIns[module] }, split);
}

/** The tanh estimator, which brings a chain's cost into 0 to 10. */
export function normalise(cost: number, { centre, spread }: Scale, steepness: number): number {
  return 5 * (Math.tanh((steepness * (cost - centre)) / spread) + 1);
}

/** The paper's weighted sum, of scores from 0 to 10. */
export function fuseAsPaper({ parameters }: Layer, isTrivial: boolean, adaptive: number, hierarchical: number): number {
  const weights = isTrivial ? parameters.trivialWeights : parameters.weights;
  return weights[0]! * (isTrivial ? 0 : 10) + weights[1]! * adaptive + weights[2]! * hierarchical;
}
