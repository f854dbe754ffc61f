import type { Row } from '../../meter/lists/list.js';
import type { Estimate } from './estimators.js';
import { correlateRanks } from './statistics.js';

/** Agreement with a reference attack. Shares run from 0 to 1, and are NaN where the list has no such passwords. */
export interface Accuracy {
  readonly spearman: number;
  /** Each password counts once for each account that uses it, as Golla and Dürmuth advise. */
  readonly weightedSpearman: number;
  /** Among 8 characters or more: weak passwords above the threshold that admits 90% of the strong. */
  readonly weakAtEqualStrong: number;
  /** Among 10 characters or more, by the estimator's own verdict. */
  readonly weakAccepted: number;
  readonly strongAccepted: number;
}

const WEAK_BELOW = 1e8;
const STRONG_FROM = 1e12;

/** `rows` must all have a guess number. */
export function measureAccuracy(rows: readonly Row[], estimates: readonly Estimate[]): Accuracy {
  const pick = (minLength: number, holds: (guesses: number) => boolean): Estimate[] =>
    estimates.filter((_, i) => rows[i]!.password.length >= minLength && holds(rows[i]!.guesses!));
  const isWeak = (guesses: number): boolean => guesses < WEAK_BELOW;
  const isStrong = (guesses: number): boolean => guesses >= STRONG_FROM;
  const share = (group: Estimate[], holds: (estimate: Estimate) => boolean): number =>
    group.filter(holds).length / group.length;

  const strong = Float64Array.from(pick(8, isStrong), ({ guessesLog10 }) => guessesLog10).sort();
  const threshold = strong[Math.floor((strong.length - 1) / 10)];
  const reference = rows.map(({ guesses }) => guesses!);
  const estimated = estimates.map(({ guessesLog10 }) => guessesLog10);
  return {
    spearman: correlateRanks(
      reference,
      estimated,
      rows.map(() => 1),
    ),
    weightedSpearman: correlateRanks(
      reference,
      estimated,
      rows.map(({ count = 1 }) => count),
    ),
    weakAtEqualStrong:
      threshold === undefined ? Number.NaN : share(pick(8, isWeak), ({ guessesLog10 }) => guessesLog10 >= threshold),
    weakAccepted: share(pick(10, isWeak), ({ acceptable }) => acceptable),
    strongAccepted: share(pick(10, isStrong), ({ acceptable }) => acceptable),
  };
}
