/**
 * A read-only map from hashed keys to small integers, laid out as a binary fuse filter (Graf and Lemire, 2022).
 * The exclusive or of a key's three slots and its fingerprint is its value. For any other key it is noise, which
 * passes for a value with probability `levels / 2 ** bits`.
 */
export interface Table extends TableShape {
  /** Slots of `bits` bits each, packed, with one spare word at the end. */
  readonly words: Int32Array;
}

export interface TableShape {
  readonly bits: number;
  /** Values run from 0 to `levels - 1`. */
  readonly levels: number;
  readonly seed: number;
  /** Slots in a segment: a power of two. A key's slots lie in three segments in a row. */
  readonly segment: number;
  readonly slots: number;
}

export const ABSENT = -1;

// A key is two 32-bit hashes, each extended one character at a time, so that a scan reuses the hash of a prefix.
export const START_A = 0x1b873593;
export const START_B = 0x27d4eb2f;

export function extendA(hash: number, code: number): number {
  const product = Math.imul(hash ^ code, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export function extendB(hash: number, code: number): number {
  const product = Math.imul((hash + code) | 0, 0x85ebca77);
  return product ^ (product >>> 13);
}

function scramble(hash: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x7feb352d);
  const twice = Math.imul(once ^ (once >>> 15), 0x846ca68b);
  return twice ^ (twice >>> 16);
}

export function fingerprint(a: number, b: number): number {
  return scramble((a + Math.imul(b, 0x2c1b3c6d)) | 0);
}

/** Writes the numbers of a key's three slots into `slots`. */
export function locate(shape: TableShape, a: number, b: number, slots: Int32Array): void {
  const { segment } = shape;
  const coarse = scramble(a ^ shape.seed);
  const fine = scramble(b ^ coarse);
  const first = (((coarse >>> 0) / 2 ** 32) * (shape.slots - 2 * segment)) | 0;
  slots[0] = first;
  slots[1] = (first + segment) ^ (fine & (segment - 1));
  slots[2] = (first + 2 * segment) ^ ((fine >>> 16) & (segment - 1));
}

export function countWords({ slots, bits }: TableShape): number {
  return Math.ceil((slots * bits) / 32) + 1;
}

/** The 32 bits that begin at a slot. The high word is shifted in two steps because `<< 32` shifts by nothing. */
function read({ words, bits }: Table, slot: number): number {
  const bit = slot * bits;
  const shift = bit & 31;
  return (words[bit >>> 5]! >>> shift) | ((words[(bit >>> 5) + 1]! << 1) << (31 - shift));
}

const located = new Int32Array(3);

export function lookUp(table: Table, a: number, b: number): number {
  locate(table, a, b, located);
  const mixed = read(table, located[0]!) ^ read(table, located[1]!) ^ read(table, located[2]!) ^ fingerprint(a, b);
  const value = mixed & (-1 >>> (32 - table.bits));
  return value >= 0 && value < table.levels ? value : ABSENT;
}

/** Looks up `text` from `start` to `end`, leaving out the character at `skip`. */
export function lookUpText(table: Table, text: string, start = 0, end = text.length, skip = -1): number {
  let a = START_A;
  let b = START_B;
  for (let i = start; i < end; i++) {
    if (i === skip) continue;
    a = extendA(a, text.charCodeAt(i));
    b = extendB(b, text.charCodeAt(i));
  }
  return lookUp(table, a, b);
}
