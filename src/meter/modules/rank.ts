import { type Layer, TABLES } from '../model/model.js';
import { ABSENT, lookUpText } from '../model/table.js';
import { squash } from '../text.js';

/** The logarithm of the rank of part of a folded text in a layer's list, or Infinity. */
export function findRank(layer: Layer, folded: string, start = 0, end = folded.length): number {
  const level = lookUpText(layer.tables.ranks, folded, start, end);
  return level === ABSENT ? Infinity : level * TABLES.ranks.step;
}

/** Looks a password up as it is, then without its specials, at a cost for each of them. */
export function priceByRank(layer: Layer, folded: string): number {
  const rank = findRank(layer, folded);
  if (rank < Infinity || !/[^a-z0-9]/.test(folded)) return rank;
  const squashed = squash(folded);
  return findRank(layer, squashed) + 1 + 1.5 * (folded.length - squashed.length);
}
