import { logistic } from '../../src/rhythm/statistics.js';
import type { Browser } from '../../src/rhythm/types.js';
import type { Attempt } from './episodes.js';

/** What the first try counts alone, beside the attempt as a whole: owners mind retyping too. */
const FIRST_TRY_WEIGHT = 0.7;
/** What it counts that a stranger who is new to the text scores above the owner. Thieves are, and in a new browser. */
const RANKING_WEIGHT: Record<Browser, number> = { known: 0.5, new: 8 };
/** What it costs to get an attempt wrong. Scripts are nearly always in a new browser. */
const WEIGHTS: Record<Browser, Record<Attempt['by'], number>> = {
  known: { owner: 1.5, stranger: 1.2, novice: 0.9, script: 0.15, trick: 0.15 },
  new: { owner: 1, stranger: 1.3, novice: 1.3, script: 1, trick: 0.4 },
};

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

/** An attempt, with the score of each of its tries in one kind of browser. */
export interface Scored extends Pick<Attempt, 'by' | 'weight'> {
  scores: number[];
}

/** The slope, for the score of each try, of the logistic loss on the whole attempt and on its first try. */
function verdictSlopes({ scores, by, weight }: Scored, browser: Browser): number[] {
  const best = bestRunningMean(scores);
  const error = (score: number): number => weight * WEIGHTS[browser][by] * (logistic(score) - Number(by === 'owner'));
  return scores.map(
    (score, i) =>
      (i < best.count ? error(best.score) / best.count : 0) + (i === 0 ? FIRST_TRY_WEIGHT * error(score) : 0),
  );
}

/**
 * The slope of the loss for each try of each attempt on one account. Beside wrong verdicts, it counts strangers who
 * score near or above the owner, so that an owner whose rhythm has drifted below the threshold still stands out.
 */
export function lossSlopes(attempts: readonly Scored[], browser: Browser): number[][] {
  const slopes = attempts.map((attempt) => verdictSlopes(attempt, browser));
  for (const [a, owner] of attempts.entries()) {
    for (const [b, stranger] of attempts.entries()) {
      if (owner.by !== 'owner' || stranger.by !== 'novice') continue;
      const slope = RANKING_WEIGHT[browser] * logistic(stranger.scores[0]! - owner.scores[0]!);
      slopes[a]![0]! -= slope;
      slopes[b]![0]! += slope;
    }
  }
  return slopes;
}
