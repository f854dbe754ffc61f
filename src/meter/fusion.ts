import type { Layer, Scale } from './model/model.js';

/** What the modules make of one password, before capitals. Infinity is "not found". */
export interface Costs {
  readonly adaptive: number;
  readonly hierarchical: number;
  readonly rank: number;
  readonly split: number;
  readonly capitals: number;
}

export interface Weights {
  readonly adaptive: number;
  readonly hierarchical: number;
  readonly split: number;
  readonly capitals: number;
  readonly offset: number;
  /** How far a chain's cost may lie above the split's. Chains take every long text for a strong one. */
  readonly leeway: number;
}

/** Fitted to reference guess counts: docs/meter-accuracy.md has the method. */
export const WEIGHTS: Weights = { adaptive: 0.4, hierarchical: 0.1, split: 0.5, capitals: 1, offset: -0.5, leeway: 3 };

/** The logarithm of the number of guesses that a password outlasts. */
export function estimateGuesses(costs: Costs, weights: Weights = WEIGHTS): number {
  const ceiling = costs.split + weights.leeway;
  const modelled =
    weights.adaptive * Math.min(costs.adaptive, ceiling) +
    weights.hierarchical * Math.min(costs.hierarchical, ceiling) +
    weights.split * costs.split +
    weights.offset;
  const capitals = weights.capitals * costs.capitals;
  return Math.max(0, Math.min(modelled + capitals, costs.rank + Math.min(capitals, 2.5)));
}

export type FusedModule = 'adaptive' | 'hierarchical' | 'rank' | 'split';

/** The costs as they would be without one module: its nearest kin speaks for it. */
export function leaveOut(costs: Costs, module: FusedModule): Costs {
  const standIns = {
    adaptive: costs.hierarchical,
    hierarchical: costs.adaptive,
    split: costs.adaptive,
    rank: Infinity,
  };
  return { ...costs, [module]: standIns[module] };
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
