import { logistic } from '../../src/rhythm/statistics.js';
import type { Attempt } from './episodes.js';

/** What the first try counts alone, beside the attempt as a whole: owners mind retyping too. */
const FIRST_TRY_WEIGHT = 0.7;

/** What a sign-in is decided by, and how many tries it is the mean of. */
export function bestRunningMean(scores: readonly number[]): { score: number; count: number } {
  let sum = 0;
  let best = { score: Number.NEGATIVE_INFINITY, count: 0 };
  for (const [i, score] of scores.entries()) {
    sum += score;
    if (sum / (i + 1) > best.score) best = { score: sum / (i + 1), count: i + 1 };
  }
  return best;
}

/** The slope, for the score of each try, of the logistic loss on the whole attempt and on its first try. */
export function lossSlopes(scores: readonly number[], { by, weight }: Attempt): number[] {
  const best = bestRunningMean(scores);
  const error = (score: number): number => weight * (logistic(score) - (by === 'owner' ? 1 : 0));
  return scores.map(
    (score, i) =>
      (i < best.count ? error(best.score) / best.count : 0) + (i === 0 ? FIRST_TRY_WEIGHT * error(score) : 0),
  );
}
