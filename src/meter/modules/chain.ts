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

/**
 * The cost of marked text under a Markov chain. Each character is predicted from the longest context that has the
 * transition, with a penalty for each longer context that lacks it.
 */
export function priceByChain(table: Table, step: number, memory: number, text: string, isWriting = true): number {
  let total = 0;
  let marker = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code <= LAST_MARKER) {
      marker = i;
      continue;
    }
    const cost = pricePosition(table, step, text, i, Math.min(memory, i - marker));
    // That a list holds few passwords in some script does not make that script's letters hard to guess.
    total += code >= 0x80 && isWriting ? Math.min(cost, priceCharacter(code)) : cost;
  }
  return total;
}

function pricePosition(table: Table, step: number, text: string, at: number, reach: number): number {
  let a = extendA(START_A, text.charCodeAt(at));
  let b = extendB(START_B, text.charCodeAt(at));
  let contextA = extendA(START_A, PENALTY);
  let contextB = extendB(START_B, PENALTY);
  let level = lookUp(table, a, b);
  let known = level !== ABSENT;
  let cost = known ? level * step : UNSEEN_COST;
  for (let back = 1; back <= reach; back++) {
    const code = text.charCodeAt(at - back);
    contextA = extendA(contextA, code);
    contextB = extendB(contextB, code);
    if (known) {
      a = extendA(a, code);
      b = extendB(b, code);
      level = lookUp(table, a, b);
      known = level !== ABSENT;
    }
    if (known) {
      cost = level * step;
      continue;
    }
    const penalty = lookUp(table, contextA, contextB);
    if (penalty === ABSENT) break;
    cost += penalty * step;
  }
  return cost;
}
