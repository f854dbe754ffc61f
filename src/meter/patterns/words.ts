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
import { ABSENT, extendA, extendB, lookUp, lookUpText, probe, START_A, START_B } from '../model/table.js';
import { findRank } from '../modules/rank.js';
import { classOf, findRunEnd, LETTER } from '../text.js';
import { findLeastLength, priceDisguise, type Reading } from './disguises.js';
import type { Lattice } from './lattice.js';

export const MIN_TYPO_LENGTH = 6;
export const MAX_TYPO_LENGTH = 20;
/** About 10 places times 30 slips. */
const TYPO_COST = 2.5;
/** What turns the logarithm of a rank into a cost, in a list that follows Zipf's law. */
const RANK_TO_COST = 1.2;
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

/** Stretches that wait to be looked up together, four numbers each: two hashes, a start and an end. */
const waiting = new Int32Array(4 * 4 * MAX_WORD_LENGTH);

function offerWaiting(lattice: Lattice, { tables: { words }, share }: Layer, reading: Reading, size: number): void {
  for (let i = 0; i < size; i += 4) waiting[i] = probe(words, waiting[i]!, waiting[i + 1]!);
  const toll = priceShare(share);
  for (let i = 0; i < size; i += 4) {
    const value = waiting[i]!;
    if (value >= words.levels) continue;
    const kind = (value & ((1 << KIND_BITS) - 1)) as Kind;
    offerWord(lattice, reading, kind, waiting[i + 2]!, waiting[i + 3]!, priceWord(value) + toll);
  }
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

/** Queues the stretches from `start` that end between `first` and `last`, and gives the queue's new size. */
function queueStretches(
  layer: Layer,
  reading: Reading,
  start: number,
  first: number,
  last: number,
  queued: number,
): number {
  const { codes, changes } = reading;
  const stop = Math.min(last, start + MAX_WORD_LENGTH);
  let size = queued;
  let a = START_A;
  let b = START_B;
  for (let end = start + 1; end <= stop; end++) {
    a = extendA(a, codes[end - 1]!);
    b = extendB(b, codes[end - 1]!);
    if (end >= first && (!changes || changes[end] !== changes[start])) {
      waiting[size++] = a;
      waiting[size++] = b;
      waiting[size++] = start;
      waiting[size++] = end;
    }
    if (end < stop && isStemLength(end - start) && lookUp(layer.tables.stems, a, b) === ABSENT) break;
  }
  return size;
}

/**
 * Finds the words, names, phrases and numbers of a layer in one reading. Gives whether a run of letters is left
 * that is no common word, and so may be one in disguise.
 */
export function findWords(lattice: Lattice, layer: Layer, reading: Reading): boolean {
  const { codes, changes, reversed } = reading;
  let size = 0;
  let isPuzzling = false;
  for (let run = 0, runEnd = 0; run < codes.length; run = runEnd) {
    const kind = classOf(codes[run]!);
    while (runEnd < codes.length && classOf(codes[runEnd]!) === kind) runEnd++;
    const least = Math.max(findLeastLength(reading), kind === LETTER && codes[run]! < 0x80 ? 2 : 1);
    const isWhole = !reversed && !changes && runEnd - run > 2 && isCommonWord(layer, codes, run, runEnd);
    isPuzzling ||= !isWhole && kind === LETTER && runEnd - run > 3;
    for (let start = run; start < (isWhole ? run + 1 : runEnd); start++) {
      // Pieces that mix classes, such as abc123, are sought only from the start of a run, and only forwards.
      const last = start === run && !reversed ? codes.length : runEnd;
      const first = isWhole ? runEnd : start + least;
      if (first <= last) size = queueStretches(layer, reading, start, first, last, size);
      if (size + 4 * MAX_WORD_LENGTH <= waiting.length) continue;
      offerWaiting(lattice, layer, reading, size);
      size = 0;
    }
  }
  offerWaiting(lattice, layer, reading, size);
  return isPuzzling;
}

/** The cost of the cheapest common word that is one slip from a stretch of text. */
function priceTypo({ tables }: Layer, text: string, start: number, end: number): number {
  const priceShortened = (skip: number): number => {
    const level = lookUpText(tables.typos, text, start, end, skip);
    return level === ABSENT ? Infinity : level * TABLES.typos.step;
  };
  let cheapest = priceShortened(-1);
  for (let skip = start; skip < end; skip++) {
    const longer = lookUpText(tables.words, text, start, end, skip);
    cheapest = Math.min(cheapest, priceShortened(skip), longer === ABSENT ? Infinity : priceWord(longer));
  }
  return cheapest + TYPO_COST;
}

/** Offers a stretch if it is anywhere in the ranked list, and gives whether it is. */
function offerListed(lattice: Lattice, layer: Layer, text: string, start: number, end: number): boolean {
  const rank = end - start < 5 ? Infinity : findRank(layer, text, start, end);
  if (rank < Infinity) lattice.offer(KIND.word, start, end, rank + RANK_TO_COST + priceShare(layer.share));
  return rank < Infinity;
}

/** Tries whole runs of letters against what is too large or too slow for every stretch: the ranked list, and typos. */
export function findNearWords(lattice: Lattice, layer: Layer, text: string): void {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = findRunEnd(text, start);
    const length = end - start;
    if (classOf(text.charCodeAt(start)) !== LETTER || offerListed(lattice, layer, text, start, end)) continue;
    const cost = length < MIN_TYPO_LENGTH || length > MAX_TYPO_LENGTH ? Infinity : priceTypo(layer, text, start, end);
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
