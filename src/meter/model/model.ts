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
  ranks: { bits: 30, levels: 128, step: 0.055 },
  /** Words, names, phrases and numbers, to their kind and cost. */
  words: { bits: 32, levels: 240, step: 0.2 },
  /** Beginnings of the longer words, so that a scan knows when to stop. */
  stems: { bits: 6, levels: 1, step: 0 },
  /** Common words with one character left out, to the word's cost. */
  typos: { bits: 28, levels: 16, step: 0.5 },
  adaptive: { bits: 20, levels: 64, step: 0.1 },
  /** The hierarchical chain's upper level, over run types, and its lower level, inside runs. */
  runTypes: { bits: 28, levels: 256, step: 0.04 },
  runs: { bits: 24, levels: 128, step: 0.05 },
} as const;

export type TableName = keyof typeof TABLES;
export const TABLE_NAMES = Object.keys(TABLES) as TableName[];

export const WORD_KINDS = ['word', 'name', 'password', 'phrase', 'sequence'] as const;
export type WordKind = (typeof WORD_KINDS)[number];
/** A value in `words` is its kind's index times this, plus its cost in steps. */
export const WORD_LEVELS = TABLES.words.levels / WORD_KINDS.length;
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

/** One layer, or several after blending. The first one's parameters govern the fusion. */
export type Model = readonly [Layer, ...Layer[]];
