import { type Layer, TABLES } from '../model/model.js';
import { ABSENT, lookUpText } from '../model/table.js';
import { removeSpecials } from '../text.js';

/** The logarithm of the rank of part of a folded text in a layer's list, or Infinity. */
export function findRank(layer: Layer, folded: string, start = 0, end = folded.length): number {
  const level = lookUpText(layer.tables.ranks, folded, start, end);
  return level === ABSENT ? Infinity : level * TABLES.ranks.step;
}

/** The cost of guessing one more character after a listed password, and before it. */
const LAST_CHARACTER_COST = 1.8;
const FIRST_CHARACTER_COST = 2;
/** Nearly any shorter text is one character more than a listed one. */
const MIN_EXTENDED_LENGTH = 8;

function priceAsExtended(layer: Layer, folded: string): number {
  if (folded.length < MIN_EXTENDED_LENGTH) return Infinity;
  const withoutLast = findRank(layer, folded, 0, folded.length - 1) + LAST_CHARACTER_COST;
  return Math.min(withoutLast, findRank(layer, folded, 1) + FIRST_CHARACTER_COST);
}

/**
 * Looks a password up as it is, then without its last or first character, and without its specials. Each look-up
 * has a false hit once in 2 ** 22, so a fifth would take the sum past one in a million.
 */
export function priceByRank(layer: Layer, folded: string): number {
  const rank = findRank(layer, folded);
  if (rank < Infinity) return rank;
  const nearest = priceAsExtended(layer, folded);
  if (!/[^a-z0-9]/.test(folded)) return nearest;
  const withoutSpecials = removeSpecials(folded);
  return Math.min(nearest, findRank(layer, withoutSpecials) + 1 + 1.5 * (folded.length - withoutSpecials.length));
}
