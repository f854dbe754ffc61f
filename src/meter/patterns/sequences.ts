import { offerRun, type Piece, type PieceKind } from './piece.js';

const MAX_PERIOD = 6;
const MAX_STRIDE = 3;

/**
 * Finds groups that follow from the group before by one step at each place: `a1b2c3`, `101112`, or the columns of a
 * keyboard. `places` numbers the characters along an alphabet or a keyboard's rows, and is NaN off it.
 */
export function findProgressions(pieces: Piece[], kind: PieceKind, places: readonly number[]): void {
  for (let period = 2; period <= MAX_PERIOD && 2 * period <= places.length; period++) {
    const stepAt = (i: number): number => places[i]! - places[i - period]!;
    for (let start = period, end = start; start < places.length; start = end = Math.max(end, start + 1)) {
      let moves = false;
      while (end < places.length && Math.abs(stepAt(end)) <= 1) {
        if (end - period >= start && stepAt(end) !== stepAt(end - period)) break;
        moves ||= stepAt(end) !== 0;
        end++;
      }
      const shortest = Math.max(period, 4);
      if (!moves || end - start < shortest) continue;
      offerRun(pieces, kind, start, end, shortest, (from, to) => 1 + 0.2 * period + Math.log10((to - from) / period));
    }
  }
}

/** Finds stretches that count along an alphabet, up or down, by ones, twos or threes. */
export function findSequences(pieces: Piece[], text: string): void {
  const codes: number[] = [];
  for (let i = 0; i < text.length; i++) codes.push(text.charCodeAt(i));
  const strideAt = (i: number): number => {
    const stride = codes[i]! - codes[i - 1]!;
    // Digits wrap round, as in 8901.
    const inDigits = Math.min(codes[i]!, codes[i - 1]!) >= 0x30 && Math.max(codes[i]!, codes[i - 1]!) <= 0x39;
    return inDigits && Math.abs(stride) > 5 ? stride - 10 * Math.sign(stride) : stride;
  };
  for (let start = 0, end = 2; end <= codes.length; start = end - 1, end++) {
    const stride = strideAt(start + 1);
    while (end < codes.length && strideAt(end) === stride) end++;
    if (end - start < 3 || stride === 0 || Math.abs(stride) > MAX_STRIDE) continue;
    const base = 1.6 + (stride < 0 ? 0.4 : 0) + (Math.abs(stride) > 1 ? 0.7 : 0);
    offerRun(pieces, 'sequence', start, end, 3, (from, to) => base + Math.log10(to - from));
  }
  findProgressions(pieces, 'sequence', codes);
}
