import { KIND } from './model/model.js';
import type { Split } from './modules/split.js';
import type { Reason } from './reasons.js';

export type Level = 'very weak' | 'weak' | 'fair' | 'strong' | 'very strong';

/** The share of the password that each kind of pattern leaves unexplained, from 0 (none of it) to 10 (all of it). */
export type PatternScores = Record<
  'words' | 'names' | 'phrases' | 'repeats' | 'sequences' | 'walks' | 'dates' | 'disguises' | 'personal' | 'site',
  number
>;

/** Each module's own score, from 0 (weak) to 10. The `paper` preset has the first four only. */
export interface Modules extends Partial<PatternScores> {
  blocklist: number;
  bruteForce: number;
  adaptive: number;
  hierarchical: number;
  rank?: number;
  split?: number;
}

export interface Verdict {
  readonly acceptable: boolean;
  /** From 0 to 10. Below 5 for a refused password, except in the `paper` preset, which keeps the paper's score. */
  readonly score: number;
  readonly level: Level;
  /** The base-10 logarithm of the number of guesses that the password is expected to outlast. */
  readonly guessesLog10: number;
  /** Why it was refused, the chief reason first. Empty for an acceptable password. */
  readonly reasons: Reason[];
  readonly modules: Readonly<Modules>;
}

export const MAX_REFUSED_SCORE = 4.9;

export function scoreGuesses(guessesLog10: number): number {
  return Math.min(10, guessesLog10 / 2);
}

export function nameLevel(score: number): Level {
  if (score < 3) return 'very weak';
  if (score < 5) return 'weak';
  if (score < 6.5) return 'fair';
  return score < 8 ? 'strong' : 'very strong';
}

export function round(value: number): number {
  return Math.round(100 * value) / 100;
}

/** Adds the modules beyond the paper to its four. */
export function addModules(paper: Modules, rank: number, { cost, coverage, length }: Split): Modules {
  const leave = (covered: number): number => (covered === 0 ? 10 : round(10 - (10 * covered) / length));
  return {
    blocklist: paper.blocklist,
    bruteForce: paper.bruteForce,
    adaptive: paper.adaptive,
    hierarchical: paper.hierarchical,
    rank: round(scoreGuesses(rank)),
    split: round(scoreGuesses(cost)),
    words: leave(coverage[KIND.word]! + coverage[KIND.sentence]! + coverage[KIND.password]!),
    names: leave(coverage[KIND.name]!),
    phrases: leave(coverage[KIND.phrase]!),
    repeats: leave(coverage[KIND.repeat]!),
    sequences: leave(coverage[KIND.sequence]!),
    walks: leave(coverage[KIND.walk]!),
    dates: leave(coverage[KIND.date]!),
    disguises: leave(coverage[KIND.disguise]!),
    personal: leave(coverage[KIND.personal]!),
    site: leave(coverage[KIND.site]!),
  };
}
