import { Batch } from '../model/batch.js';
import { extendA, extendB, START_A, START_B, type Table } from '../model/table.js';
import { priceCharacter } from '../text.js';

// A chain reads character codes, of which those below 8 are markers: a marker is never predicted, and memory stops at it.
export const LAST_MARKER = 7;
export const BEGIN = 1;
export const END = 0x0a;
/** Stands in for the predicted character in the key of a context's penalty. */
export const PENALTY = 0;
/** The cost of a character that training never saw, before penalties. */
export const UNSEEN_COST = 3;

/** How many characters are predicted together. */
const BLOCK = 64;
const batch = new Batch(2 * BLOCK);
// For each character of a block that has no prediction yet: its position, its memory, and its penalties so far.
const positions = new Int32Array(BLOCK);
const memories = new Int32Array(BLOCK);
const penalties = new Int32Array(BLOCK);

/** Adds the key of `code` with the `memory` characters before position `at`. */
function addKey(code: number, text: readonly number[], at: number, memory: number): void {
  let a = extendA(START_A, code);
  let b = extendB(START_B, code);
  for (let i = at - 1; i >= at - memory; i--) {
    const before = text[i]!;
    a = extendA(a, before);
    b = extendB(b, before);
  }
  batch.add(a, b, 0);
}

/** Predicts a block in rounds. Each round shortens the memory of what the last one could not predict. */
function priceBlock(table: Table, step: number, text: readonly number[], size: number, isText: boolean): number {
  let total = 0;
  for (let left = size, isFirst = true; left > 0; isFirst = false) {
    batch.size = 0;
    for (let i = 0; i < left; i++) addKey(text[positions[i]!]!, text, positions[i]!, memories[i]!);
    for (let i = 0; i < left && !isFirst; i++) addKey(PENALTY, text, positions[i]!, memories[i]! + 1);
    const levels = batch.lookUp(table);
    const tried = left;
    left = 0;
    for (let i = 0; i < tried; i++) {
      const penalty = isFirst ? 0 : penalties[i]! + (levels[tried + i]! < table.levels ? levels[tried + i]! : 0);
      const isKnown = levels[i]! < table.levels;
      if (isKnown || memories[i] === 0) {
        const cost = penalty * step + (isKnown ? levels[i]! * step : UNSEEN_COST);
        const code = text[positions[i]!]!;
        // That a list holds few passwords in some script does not make that script's letters hard to guess.
        total += isText && code >= 0x80 ? Math.min(cost, priceCharacter(code)) : cost;
      } else {
        positions[left] = positions[i]!;
        memories[left] = memories[i]! - 1;
        penalties[left++] = penalty;
      }
    }
  }
  return total;
}

/**
 * The cost of marked text under a Markov chain. Each character is predicted from the longest context that has the
 * transition, with a penalty for each longer context that lacks it. `isText` is false for invented symbols.
 */
export function priceByChain(
  table: Table,
  step: number,
  memory: number,
  text: readonly number[],
  isText = true,
): number {
  let total = 0;
  let marker = 0;
  for (let at = 0; at < text.length;) {
    let size = 0;
    for (; at < text.length && size < BLOCK; at++) {
      if (text[at]! <= LAST_MARKER) marker = at;
      else {
        positions[size] = at;
        memories[size++] = Math.min(memory, at - marker);
      }
    }
    total += priceBlock(table, step, text, size, isText);
  }
  return total;
}
