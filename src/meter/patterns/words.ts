import { isStemLength, type Layer, MAX_WORD_LENGTH, TABLES, WORD_KINDS, WORD_LEVELS } from '../model/model.js';
import { ABSENT, extendA, extendB, lookUp, lookUpText, START_A, START_B } from '../model/table.js';
import { findRank } from '../modules/rank.js';
import { classOf, findRunEnd, LETTER } from '../text.js';
import { priceDisguise, type Reading } from './disguises.js';
import { makePiece, type Piece, type PieceKind } from './piece.js';

export const MIN_TYPO_LENGTH = 6;
export const MAX_TYPO_LENGTH = 20;
/** About 10 places times 30 slips. */
const TYPO_COST = 2.5;
/** What turns the logarithm of a rank into a cost, in a list that follows Zipf's law. */
const RANK_TO_COST = 1.2;

/** Offers a word found in a reading, at its place in the text as typed. */
export function offerWord(
  pieces: Piece[],
  reading: Reading,
  kind: PieceKind,
  start: number,
  end: number,
  cost: number,
): void {
  const disguise = priceDisguise(reading, start, end);
  if (disguise === Infinity) return;
  const from = reading.reversed ? reading.text.length - end : start;
  pieces.push(makePiece(kind, from, from + end - start, cost + disguise, disguise > 0));
}

function priceWord(value: number): number {
  return (value % WORD_LEVELS) * TABLES.words.step;
}

/** Finds every word, name, phrase and number of a layer in one reading. */
export function findWords(pieces: Piece[], { tables, share }: Layer, reading: Reading): void {
  const { text, changes } = reading;
  const shortest = reading.reversed ? 4 : changes ? 3 : 1;
  const toll = -Math.log10(share);
  for (let start = 0; start < text.length; start++) {
    let a = START_A;
    let b = START_B;
    const last = Math.min(text.length, start + MAX_WORD_LENGTH);
    for (let end = start + 1; end <= last; end++) {
      a = extendA(a, text.charCodeAt(end - 1));
      b = extendB(b, text.charCodeAt(end - 1));
      const worthLooking = end - start >= shortest && (!changes || changes[end] !== changes[start]);
      const value = worthLooking ? lookUp(tables.words, a, b) : ABSENT;
      if (value !== ABSENT) {
        offerWord(pieces, reading, WORD_KINDS[Math.floor(value / WORD_LEVELS)]!, start, end, priceWord(value) + toll);
      }
      if (isStemLength(end - start) && lookUp(tables.stems, a, b) === ABSENT) break;
    }
  }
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

/**
 * Tries whole runs of letters, and the password up to the end of each of its first runs, against what is too large
 * or too slow for every stretch: the full ranked list, and typos.
 */
export function findNearWords(pieces: Piece[], layer: Layer, text: string): void {
  const toll = -Math.log10(layer.share);
  const offerListed = (start: number, end: number): void => {
    const rank = end - start < 5 ? Infinity : findRank(layer, text, start, end);
    if (rank < Infinity) pieces.push(makePiece('password', start, end, rank + RANK_TO_COST + toll));
  };
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = findRunEnd(text, start);
    if (start > 0 && end <= MAX_TYPO_LENGTH) offerListed(0, end);
    offerListed(start, end);
    const length = end - start;
    if (classOf(text.charCodeAt(start)) !== LETTER || length < MIN_TYPO_LENGTH || length > MAX_TYPO_LENGTH) continue;
    const cost = priceTypo(layer, text, start, end);
    if (cost < Infinity) pieces.push(makePiece('word', start, end, cost + toll, true));
  }
}
