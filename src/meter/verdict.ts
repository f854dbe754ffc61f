import type { Split } from './modules/split.js';
import type { PieceKind } from './patterns/piece.js';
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
  /** From 0 to 10, and below 5 for a refused password. */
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

export const PATTERN_OF: Record<PieceKind, keyof PatternScores | undefined> = {
  word: 'words',
  password: 'words',
  name: 'names',
  phrase: 'phrases',
  repeat: 'repeats',
  sequence: 'sequences',
  walk: 'walks',
  date: 'dates',
  personal: 'personal',
  site: 'site',
  banned: 'site',
  random: undefined,
};

/** Adds the modules beyond the paper to its four. */
export function addModules(paper: Modules, rank: number, split: Split): Modules {
  const modules = {
    blocklist: paper.blocklist,
    bruteForce: paper.bruteForce,
    adaptive: paper.adaptive,
    hierarchical: paper.hierarchical,
    rank: round(scoreGuesses(rank)),
    split: round(scoreGuesses(split.cost)),
    words: 10,
    names: 10,
    phrases: 10,
    repeats: split.stuttered ? 0 : 10,
    sequences: 10,
    walks: 10,
    dates: 10,
    disguises: 10,
    personal: 10,
    site: 10,
  };
  const lower = (name: keyof PatternScores, size: number): void => {
    modules[name] = Math.max(0, round(modules[name] - (10 * size) / split.length));
  };
  for (const { kind, start, end, disguised } of split.pieces) {
    const name = PATTERN_OF[kind];
    if (name) lower(name, end - start);
    if (disguised) lower('disguises', end - start);
  }
  return modules;
}
