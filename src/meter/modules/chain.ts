import { ABSENT, extendA, extendB, lookUp, START_A, START_B, type Table } from '../model/table.js';
import { priceCharacter } from '../text.js';

// A chain reads text in which codes below 8 are markers: a marker is never predicted, and memory stops at it.
export const LAST_MARKER = 7;
export const BEGIN = '\x01';
export const END = '\n';
/** Stands in for the predicted character in the key of a context's penalty. */
export const PENALTY = 0;
/** The cost of a character that training never saw, before penalties. */
export const UNSEEN_COST = 3;

/** Looks up `code` with the `memory` characters before position `at`. */
function lookUpAfter(table: Table, code: number, text: string, at: number, memory: number): number {
  let a = extendA(START_A, code);
  let b = extendB(START_B, code);
  for (let i = at - 1; i >= at - memory; i--) {
    const before = text.charCodeAt(i);
    a = extendA(a, before);
    b = extendB(b, before);
  }
  return lookUp(table, a, b);
}

/**
 * The cost of marked text under a Markov chain. Each character is predicted from the longest context that has the
 * transition, with a penalty for each longer context that lacks it. `isWriting` is false for invented symbols.
 */
export function priceByChain(table: Table, step: number, maxMemory: number, text: string, isWriting = true): number {
  let total = 0;
  // A context is in the table only if its last transition is, so memory grows by at most one a character.
  let memory = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= LAST_MARKER) {
      memory = 1;
      continue;
    }
    let penalties = 0;
    let level = lookUpAfter(table, code, text, at, memory);
    while (level === ABSENT && memory > 0) {
      penalties += Math.max(0, lookUpAfter(table, PENALTY, text, at, memory));
      level = lookUpAfter(table, code, text, at, --memory);
    }
    const cost = level === ABSENT ? penalties * step + UNSEEN_COST : (penalties + level) * step;
    // That a list holds few passwords in some script does not make that script's letters hard to guess.
    total += code >= 0x80 && isWriting ? Math.min(cost, priceCharacter(code)) : cost;
    memory = Math.min(maxMemory, memory + 1);
  }
  return total;
}
