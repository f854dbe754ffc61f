import type { WordKind } from '../model/model.js';

export type PieceKind = WordKind | 'repeat' | 'walk' | 'date' | 'personal' | 'site' | 'banned' | 'random';

/** A stretch of folded text with a way to guess it. */
export interface Piece {
  readonly kind: PieceKind;
  readonly start: number;
  readonly end: number;
  readonly cost: number;
  /** Whether it was found only by undoing look-alikes, reversal or a typo. */
  readonly disguised: boolean;
}

export function makePiece(kind: PieceKind, start: number, end: number, cost: number, disguised = false): Piece {
  return { kind, start, end, cost, disguised };
}

/**
 * Offers a pattern that runs from `start` to `end`, and each part of it that shares one of its ends, since a
 * neighbour may claim the rest. Those are linear in number, where all its parts would be quadratic.
 */
export function offerRun(
  pieces: Piece[],
  kind: PieceKind,
  start: number,
  end: number,
  shortest: number,
  price: (start: number, end: number) => number,
): void {
  for (let to = start + shortest; to <= end; to++) pieces.push(makePiece(kind, start, to, price(start, to)));
  for (let from = start + 1; from <= end - shortest; from++) pieces.push(makePiece(kind, from, end, price(from, end)));
}
