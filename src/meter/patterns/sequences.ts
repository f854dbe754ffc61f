import { KIND, type Kind } from '../model/model.js';
import type { Lattice } from './lattice.js';

export const MAX_PERIOD = 6;
export const MIN_PROGRESSION = 4;
const MAX_STRIDE = 3;

/**
 * Finds groups of `period` characters that follow from the group before by at most one step at each place: `a1b2c3`,
 * `101112`, or the columns of a keyboard. `places` numbers the characters along an alphabet or a keyboard's rows.
 */
export function findProgressions(lattice: Lattice, kind: Kind, places: readonly number[], period: number): void {
  const least = Math.max(period, MIN_PROGRESSION);
  for (let start = period; start + least <= places.length;) {
    let end = start;
    // A bit for each of the steps -1, 0 and 1 that occurs.
    let steps = 0;
    for (; end < places.length; end++) {
      const step = places[end]! - places[end - period]!;
      if (step > 1 || step < -1) break;
      if (end - period >= start && step !== places[end - period]! - places[end - 2 * period]!) break;
      steps |= 1 << (step + 1);
    }
    if (end - start >= least && steps !== 0b010) {
      const isEven = steps === 0b001 || steps === 0b100;
      const cost = isEven ? 1.1 : 0.6 + (steps === 0b111 ? 0.6 : 0.35) * period;
      lattice.offerRun(kind, start, end, least, (from, to) => cost + Math.log10((to - from) / period));
    }
    start = Math.max(end, start + 1);
  }
}

function measureStride(from: number, to: number): number {
  const stride = to - from;
  // Digits wrap round, as in 8901.
  const areDigits = from >= 0x30 && from <= 0x39 && to >= 0x30 && to <= 0x39;
  return areDigits && Math.abs(stride) > 5 ? stride - 10 * Math.sign(stride) : stride;
}

/** Finds stretches that count along an alphabet, up or down, by ones, twos or threes. */
export function findSequences(lattice: Lattice, codes: readonly number[]): void {
  for (let start = 0, end = 2; end < codes.length; start = end - 1, end++) {
    const stride = measureStride(codes[start]!, codes[start + 1]!);
    if (stride === 0 || Math.abs(stride) > MAX_STRIDE) continue;
    while (end < codes.length && measureStride(codes[end - 1]!, codes[end]!) === stride) end++;
    if (end - start < 3) continue;
    const cost = 1.6 + (stride < 0 ? 0.4 : 0) + (Math.abs(stride) > 1 ? 0.7 : 0);
    lattice.offerRun(KIND.sequence, start, end, 3, (from, to) => cost + Math.log10(to - from));
  }
  for (let period = 2; period <= MAX_PERIOD; period++) findProgressions(lattice, KIND.sequence, codes, period);
}
