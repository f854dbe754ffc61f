import { Batch } from '../model/batch.js';
import {
  isStemLength,
  KIND,
  KIND_BITS,
  type Kind,
  type Layer,
  MAX_WORD_LENGTH,
  priceShare,
  TABLES,
} from '../model/model.js';
import { ABSENT, extendA, extendB, lookUp, START_A, START_B } from '../model/table.js';
import { findRank } from '../modules/rank.js';
import { classOf, findRunEnd, LETTER } from '../text.js';
import { findLeastLength, priceDisguise, type Reading } from './disguises.js';
import type { Lattice } from './lattice.js';

export const MIN_TYPO_LENGTH = 7;
export const MAX_TYPO_LENGTH = 20;
/** About 10 places times 30 slips. */
const TYPO_COST = 2.5;
/** What turns the logarithm of a rank into a cost, in a list that follows Zipf's law. */
export const RANK_TO_COST = 1.2;
const COMMON_WORD_COST = 7;

/** Offers a word found in a reading, at its place in the text as typed. */
export function offerWord(
  lattice: Lattice,
  reading: Reading,
  kind: Kind,
  start: number,
  end: number,
  cost: number,
): void {
  const disguise = priceDisguise(reading, start, end);
  if (disguise === Infinity) return;
  const from = reading.reversed ? reading.codes.length - end : start;
  lattice.offer(kind, from, from + end - start, cost + disguise, disguise > 0);
}

function priceWord(value: number): number {
  return (value >> KIND_BITS) * TABLES.words.step;
}

/** Stretches that wait to be looked up. A tag is a stretch's start, shifted left, plus its length. */
const batch = new Batch(4 * MAX_WORD_LENGTH);
const LENGTH_BITS = 7;

function offerBatch(lattice: Lattice, { tables: { words }, share }: Layer, reading: Reading): void {
  const values = batch.lookUp(words);
  const shareCost = priceShare(share);
  for (let i = 0; i < batch.size; i++) {
    const value = values[i]!;
    if (value >= words.levels) continue;
    const start = batch.tags[i]! >> LENGTH_BITS;
    const end = start + (batch.tags[i]! & ((1 << LENGTH_BITS) - 1));
    offerWord(lattice, reading, (value & ((1 << KIND_BITS) - 1)) as Kind, start, end, priceWord(value) + shareCost);
  }
  batch.size = 0;
}

/** Whether a stretch is a word so common that nothing made of its parts could be much cheaper. */
function isCommonWord({ tables }: Layer, codes: readonly number[], start: number, end: number): boolean {
  let a = START_A;
  let b = START_B;
  for (let i = start; i < end; i++) {
    a = extendA(a, codes[i]!);
    b = extendB(b, codes[i]!);
  }
  const value = lookUp(tables.words, a, b);
  return value !== ABSENT && priceWord(value) <= COMMON_WORD_COST;
}

/** Adds to the batch the stretches from `start` that end between `first` and `last`. */
function addStretches(
  { tables }: Layer,
  { codes, changes }: Reading,
  start: number,
  first: number,
  last: number,
): void {
  const stop = Math.min(last, start + MAX_WORD_LENGTH);
  let a = START_A;
  let b = START_B;
  for (let end = start + 1; end <= stop; end++) {
    a = extendA(a, codes[end - 1]!);
    b = extendB(b, codes[end - 1]!);
    if (end >= first && (!changes || changes[end] !== changes[start]))
      batch.add(a, b, (start << LENGTH_BITS) + end - start);
    if (end < stop && isStemLength(end - start) && lookUp(tables.stems, a, b) === ABSENT) break;
  }
}

/**
 * Finds the words, names, phrases and numbers of a layer in one reading. Gives whether a run of letters is left
 * that is no common word, and so may be one in disguise.
 */
export function findWords(lattice: Lattice, layer: Layer, reading: Reading): boolean {
  const { codes, changes, reversed } = reading;
  batch.size = 0;
  let hasUnknownRun = false;
  for (let run = 0, runEnd = 0; run < codes.length; run = runEnd) {
    const kind = classOf(codes[run]!);
    while (runEnd < codes.length && classOf(codes[runEnd]!) === kind) runEnd++;
    const least = Math.max(findLeastLength(reading), kind === LETTER && codes[run]! < 0x80 ? 2 : 1);
    const isWhole = !reversed && !changes && runEnd - run > 2 && isCommonWord(layer, codes, run, runEnd);
    hasUnknownRun ||= !isWhole && kind === LETTER && runEnd - run > 3;
    for (let start = run; start < (isWhole ? run + 1 : runEnd); start++) {
      // Pieces that mix classes, such as abc123, are sought only from the start of a run, and only forwards.
      const last = start === run && !reversed ? codes.length : runEnd;
      // Backwards, a word is sought only at either end of a run.
      const first = Math.max(start + least, isWhole || (reversed && start > run) ? runEnd : 0);
      if (first <= last) addStretches(layer, reading, start, first, last);
      if (batch.size + MAX_WORD_LENGTH > batch.capacity) offerBatch(lattice, layer, reading);
    }
  }
  offerBatch(lattice, layer, reading);
  return hasUnknownRun;
}

/** The cost of the cheapest common word that is one slip from a stretch of text. */
function priceTypo({ tables: { typos } }: Layer, codes: readonly number[], start: number, end: number): number {
  batch.size = 0;
  // Two texts are one slip apart if leaving at most one character out of each makes them equal.
  for (let skip = start; skip <= end; skip++) batch.addCodes(codes, start, end, skip);
  let cheapest = Infinity;
  const levels = batch.lookUp(typos);
  for (let i = 0; i < batch.size; i++)
    if (levels[i]! < typos.levels) cheapest = Math.min(cheapest, levels[i]! * TABLES.typos.step);
  return cheapest + TYPO_COST;
}

/** Offers a stretch if it is anywhere in the ranked list, and gives whether it is. */
function offerListed(lattice: Lattice, layer: Layer, text: string, start: number, end: number): boolean {
  const rank = end - start < 5 ? Infinity : findRank(layer, text, start, end);
  if (rank < Infinity) lattice.offer(KIND.word, start, end, rank + RANK_TO_COST + priceShare(layer.share));
  return rank < Infinity;
}

/** Tries whole runs of letters against what is too large or too slow for every stretch: the ranked list, and typos. */
export function findNearWords(lattice: Lattice, layer: Layer, text: string, codes: readonly number[]): void {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = findRunEnd(text, start);
    const length = end - start;
    if (classOf(text.charCodeAt(start)) !== LETTER || offerListed(lattice, layer, text, start, end)) continue;
    const cost = length < MIN_TYPO_LENGTH || length > MAX_TYPO_LENGTH ? Infinity : priceTypo(layer, codes, start, end);
    if (cost < Infinity) lattice.offer(KIND.word, start, end, cost + priceShare(layer.share), true);
  }
}

/** Finds a listed password with one more run after it, which is the commonest way to change one. */
export function findListedStem(lattice: Lattice, layer: Layer, text: string): void {
  const kind = classOf(text.charCodeAt(text.length - 1));
  let end = text.length - 1;
  while (end > 0 && classOf(text.charCodeAt(end - 1)) === kind) end--;
  if (end > findRunEnd(text, 0)) offerListed(lattice, layer, text, 0, end);
}
