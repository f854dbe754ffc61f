import type { Table } from './table.js';

// A *cost* is minus the base-10 logarithm of a probability, so costs add, and 6 is about a million guesses.

/** The parameters of Galbally, Coisel and Sanchez's method. They are set in training and stored with the model. */
export interface Parameters {
  /** How many of the most common passwords the blocklist holds. */
  readonly blocklistSize: number;
  /** Least length that outlasts brute force: for digits only, one other class, two classes, and more. */
  readonly safeLengths: readonly number[];
  /** Most characters that the adaptive chain looks back. */
  readonly memory: number;
  /** A transition seen less often than this is null, and the chain's memory shrinks there. */
  readonly minCount: number;
  /** Most runs in a password for the hierarchical chain. */
  readonly maxRuns: number;
  /** Longest run of letters, of digits and of specials for the hierarchical chain. */
  readonly runLengths: readonly number[];
  /** The `k` of the tanh estimator. */
  readonly steepness: number;
  /** Weights of the trivial, adaptive and hierarchical scores. */
  readonly weights: readonly number[];
  /** The same, when the blocklist or the brute-force module gives 0. */
  readonly trivialWeights: readonly number[];
}

/** Robust centre and spread of a chain's costs over its training passwords. */
export interface Scale {
  readonly centre: number;
  readonly spread: number;
}

/** Slot width and number of values of each table, and the cost that one step of a value stands for. */
export const TABLES = {
  /** Whole passwords, to the logarithm of their rank. */
  ranks: { bits: 29, levels: 128, step: 0.055 },
  /** Words, names, phrases and numbers, to their kind and cost. */
  words: { bits: 30, levels: 48 * 8, step: 0.2 },
  /** Beginnings of the longer words, so that a scan knows when to stop. */
  stems: { bits: 6, levels: 1, step: 0 },
  /** Common words, whole and with one character left out, to the word's cost. */
  typos: { bits: 25, levels: 12, step: 0.5 },
  adaptive: { bits: 20, levels: 64, step: 0.1 },
  /** The hierarchical chain's upper level, over run types, and its lower level, inside runs. */
  runTypes: { bits: 28, levels: 256, step: 0.04 },
  runs: { bits: 24, levels: 128, step: 0.05 },
  /** The common words of each language, to the language's number and the word's cost within it. */
  vocabulary: { bits: 28, levels: 64 * 16, step: 0.3 },
} as const;

export type TableName = keyof typeof TABLES;
export const TABLE_NAMES = Object.keys(TABLES) as TableName[];

/** The kinds of piece that a password is split into. The first eight can also be kinds of entry in `words`. */
export const KIND = {
  word: 0,
  name: 1,
  password: 2,
  phrase: 3,
  sequence: 4,
  repeat: 5,
  walk: 6,
  date: 7,
  personal: 8,
  site: 9,
  /** No piece's own kind: a disguised piece counts as this too. */
  disguise: 10,
  /** Several words of one language in a row. */
  sentence: 11,
} as const;
export type Kind = (typeof KIND)[keyof typeof KIND];
export type WordKind = 'word' | 'name' | 'password' | 'phrase' | 'sequence' | 'walk' | 'date';

/** A value in `words` is its cost in steps, shifted left by this, plus its kind. */
export const KIND_BITS = 3;
/** A value in `vocabulary` is its language's number, shifted left by this, plus its cost in steps. */
export const VOCABULARY_COST_BITS = 4;
export const MAX_WORD_LENGTH = 64;

/** Whether `stems` holds the beginnings of this length. */
export function isStemLength(length: number): boolean {
  return length >= 8 && length % 4 === 0;
}

/** What was learnt from one list. */
export interface Layer {
  readonly parameters: Parameters;
  /** The share of an attacker's guesses that come from this layer. */
  readonly share: number;
  readonly blocklist: readonly string[];
  readonly scales: { readonly adaptive: Scale; readonly hierarchical: Scale };
  readonly tables: Readonly<Record<TableName, Table>>;
}

/** What it costs a guesser to spend only a share of the guesses on a layer. */
export function priceShare(share: number): number {
  return share === 1 ? 0 : -Math.log10(share);
}

/** One layer, or several after blending. The first one's parameters govern the fusion. */
export type Model = readonly [Layer, ...Layer[]];
