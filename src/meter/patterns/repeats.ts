import { KIND } from '../model/model.js';
import type { Lattice } from './lattice.js';
import type { Stripped } from './padding.js';

/** A stretch that says again what stands `distance` characters before it. */
interface Copy {
  readonly start: number;
  readonly end: number;
  readonly distance: number;
}

/** A copy this long is cut out before the modules run, which would each spend time on it to learn nothing. */
const LONG_COPY = 24;

/**
 * Where a triple of characters was last seen, by its hash. It is never cleared: a place left by another text leads
 * to characters that do not match.
 */
const lastSeen = new Int32Array(4096);

/** Finds copies of three characters or more from left to right, as a compressor would. */
function listCopies(text: string): Copy[] {
  const copies: Copy[] = [];
  let covered = 0;
  for (let at = 0; at + 3 <= text.length; at++) {
    const triple = (text.charCodeAt(at) << 16) ^ (text.charCodeAt(at + 1) << 8) ^ text.charCodeAt(at + 2);
    const slot = Math.imul(triple, 0x9e3779b1) >>> 20;
    const distance = at - lastSeen[slot]!;
    lastSeen[slot] = at;
    if (distance <= 0 || at + 3 <= covered) continue;
    let end = at;
    while (end < text.length && text.charCodeAt(end) === text.charCodeAt(end - distance)) end++;
    if (end - at < 3) continue;
    let start = at;
    const floor = Math.max(distance, at - LONG_COPY);
    while (start > floor && text.charCodeAt(start - 1) === text.charCodeAt(start - 1 - distance)) start--;
    copies.push({ start, end, distance });
    covered = end;
  }
  return copies;
}

function priceCopy(length: number, distance: number, isAdjacent: boolean): number {
  // A copy that follows its original at once needs no pointer to it.
  return (isAdjacent ? 0.3 : 0.9 + Math.log10(distance) / 2) + Math.log10(1 + length / distance);
}

export function stripLongRepeats(folded: string): Stripped {
  let text = '';
  let cost = 0;
  let kept = 0;
  for (const { start, end, distance } of folded.length > LONG_COPY ? listCopies(folded) : []) {
    const from = Math.max(start, kept);
    if (end - from < LONG_COPY) continue;
    text += folded.slice(kept, from);
    cost += priceCopy(end - from, distance, end - start >= distance);
    kept = end;
  }
  return { text: text + folded.slice(kept), cost };
}

function offerCopy(lattice: Lattice, start: number, end: number, distance: number): void {
  const price = (from: number, to: number): number => priceCopy(to - from, distance, end - start >= distance);
  lattice.offerRun(KIND.repeat, start, end, Math.min(Math.max(distance, 2), 3), price);
}

/** Finds stretches that say backwards what came just before, with or without one character between. */
function findMirrors(lattice: Lattice, codes: readonly number[]): void {
  for (let between = 0; between <= 1; between++) {
    for (let start = 3 + between; start + 3 <= codes.length; start++) {
      const room = Math.min(start - between, codes.length - start);
      let length = 0;
      while (length < room && codes[start + length] === codes[start - between - 1 - length]) length++;
      if (length < 3) continue;
      lattice.offer(KIND.repeat, start, start + length, 1.5);
      start += length >> 1;
    }
  }
}

/** Finds what repeats. The original is paid for by other pieces. */
export function findRepeats(lattice: Lattice, text: string, codes: readonly number[]): void {
  for (let distance = 1; distance <= 2; distance++) {
    for (let start = distance, end = start; start < codes.length; start = ++end) {
      while (end < codes.length && codes[end] === codes[end - distance]) end++;
      if (end - start >= 2) offerCopy(lattice, start, end, distance);
    }
  }
  if (codes.length < 6) return;
  for (const { start, end, distance } of listCopies(text)) if (distance > 2) offerCopy(lattice, start, end, distance);
  findMirrors(lattice, codes);
}
