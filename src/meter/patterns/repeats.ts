import { makePiece, offerRun, type Piece } from './piece.js';

function offerCopy(pieces: Piece[], start: number, end: number, distance: number): void {
  // A copy that follows its original at once needs no pointer to it.
  const adjacent = end - start >= distance;
  const base = adjacent ? 0.5 : 0.9 + Math.log10(distance) / 2;
  const price = (from: number, to: number): number => base + Math.log10(1 + (to - from) / distance);
  offerRun(pieces, 'repeat', start, end, distance === 1 ? 2 : Math.min(distance, 3), price);
}

/** Finds stretches that say again what came before, as a compressor would. The original is paid for separately. */
function findCopies(pieces: Piece[], text: string): void {
  for (let distance = 1; distance <= 2; distance++) {
    for (let start = distance, end = start; start < text.length; start = ++end) {
      while (end < text.length && text.charCodeAt(end) === text.charCodeAt(end - distance)) end++;
      if (end - start >= 2) offerCopy(pieces, start, end, distance);
    }
  }
  // The first and the latest place of each triple of characters: the first finds a long period, the latest a short.
  const first = new Map<number, number>();
  const latest = new Map<number, number>();
  const covered = [0, 0];
  for (let start = 0; start + 3 <= text.length; start++) {
    const triple =
      ((text.charCodeAt(start) << 20) ^ (text.charCodeAt(start + 1) << 10) ^ text.charCodeAt(start + 2)) & 0x3fffffff;
    const earliest = first.get(triple);
    if (earliest === undefined) {
      first.set(triple, start);
      continue;
    }
    [earliest, latest.get(triple) ?? earliest].forEach((source, which) => {
      if (start < covered[which]!) return;
      let end = start;
      while (end < text.length && text.charCodeAt(end) === text.charCodeAt(source + end - start)) end++;
      offerCopy(pieces, start, end, start - source);
      covered[which] = end - 2;
    });
    latest.set(triple, start);
  }
}

/** Finds stretches that say backwards what came just before, with or without one character between. */
function findMirrors(pieces: Piece[], text: string): void {
  for (let between = 0; between <= 1; between++) {
    for (let start = 3; start < text.length; start++) {
      let length = 0;
      const room = Math.min(start - between, text.length - start);
      while (length < room && text.charCodeAt(start + length) === text.charCodeAt(start - between - 1 - length))
        length++;
      if (length < 3) continue;
      pieces.push(makePiece('repeat', start, start + length, 1.5));
      start += length >> 1;
    }
  }
}

export function findRepeats(pieces: Piece[], text: string): void {
  findCopies(pieces, text);
  findMirrors(pieces, text);
}
