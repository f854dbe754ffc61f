import { KIND, type Layer, type Scale } from './model/model.js';
import type { Split } from './modules/split.js';

/** What the modules that read a password whole make of it. `rank` is Infinity for one that is not listed. */
export interface Costs {
  readonly adaptive: number;
  readonly hierarchical: number;
  readonly rank: number;
  readonly capitals: number;
}

/** Weights for the logarithm of a reference attack's guess count: see docs/research/meter-accuracy.md. */
const WEIGHTS = { adaptive: 0.52, hierarchical: 0.14, split: 0.14, capitals: 1.45 };
/** The most that capitals add to a listed password, whose own may be on the list. */
const MAX_LISTED_CAPITALS = 2.5;

/**
 * A ceiling on the estimate, from the split alone. Chains look back only a few characters, and know only the leaked
 * lists, so they take a long sentence or a foreign word for a strong password.
 */
const CEILING = { base: 1.9, split: 0.8, capitals: 0.5 };
/** What the ceiling rises by for a password with no pattern in it. One word with an ending falls to mangling rules. */
const HEADROOM = { usual: 4.3, oneWord: 1.1 };

/** The kinds of piece that a guesser tries on purpose. Ordinary words and names turn up in any text. */
const PATTERNS = [
  KIND.repeat,
  KIND.sequence,
  KIND.walk,
  KIND.phrase,
  KIND.sentence,
  KIND.password,
  KIND.personal,
  KIND.site,
  KIND.disguise,
];

function findCeiling({ cost, coverage, length, words }: Split, capitals: number): number {
  let patterned = coverage[KIND.date]! / 2;
  for (const kind of PATTERNS) patterned += coverage[kind]!;
  // Scraps of two letters, which any text can be cut into, are not words.
  const isWordList = words >= 3 && length >= 3 * words;
  const unpatterned = isWordList ? 0 : Math.max(0, 1 - patterned / Math.max(1, length));
  const headroom = unpatterned * (words === 1 ? HEADROOM.oneWord : HEADROOM.usual);
  return CEILING.base + CEILING.split * cost + CEILING.capitals * capitals + headroom;
}

/** The logarithm of the number of guesses that a password outlasts: the least of three estimates. */
export function estimateGuesses(costs: Costs, split: Split): number {
  const capitals = WEIGHTS.capitals * costs.capitals;
  const weighted =
    WEIGHTS.adaptive * costs.adaptive +
    WEIGHTS.hierarchical * costs.hierarchical +
    WEIGHTS.split * split.cost +
    capitals;
  const listed = costs.rank + Math.min(capitals, MAX_LISTED_CAPITALS);
  return Math.min(weighted, findCeiling(split, costs.capitals), listed);
}

export type FusedModule = 'adaptive' | 'hierarchical' | 'rank' | 'split';

/** The estimate as it would be without one module, with the most similar module in its place. */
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
