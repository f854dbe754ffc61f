import { logistic } from '../statistics.js';
import type { Attempt } from './episodes.js';

/** What the first try counts alone, beside the attempt as a whole: owners mind retyping too. */
const FIRST_TRY_WEIGHT = 0.7;

/**
 * The slope of the loss for the score of each try of an attempt. The loss is the logistic one on what a sign-in
 * decides by, the best running mean of the scores, and on the first score.
 */
export function lossSlopes(scores: readonly number[], { by, weight }: Attempt): number[] {
  let sum = 0;
  let best = Number.NEGATIVE_INFINITY;
  let bestCount = 0;
  for (const [i, score] of scores.entries()) {
    sum += score;
    if (sum / (i + 1) > best) [best, bestCount] = [sum / (i + 1), i + 1];
  }
  const error = (score: number): number => weight * (logistic(score) - (by === 'owner' ? 1 : 0));
  return scores.map(
    (score, i) => (i < bestCount ? error(best) / bestCount : 0) + (i === 0 ? FIRST_TRY_WEIGHT * error(score) : 0),
  );
}
