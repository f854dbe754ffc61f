/**
 * A read-only map from hashed keys to small integers, which stores no keys. It is a perfect hash: keys fall into
 * small buckets, and each bucket has a pilot, a number that steers its keys to slots of their own. A slot holds the
 * exclusive or of its key's value and fingerprint. Any other key reads noise, which passes for a value with
 * probability `levels / 2 ** bits`.
 */
export interface Table extends TableShape {
  /** The pilots, of 16 bits, two to a word, then the slots, packed, then one spare word. */
  readonly words: Int32Array;
}

export interface TableShape {
  /** The width of a slot. At most 30, so that it is always a small integer to the engine. */
  readonly bits: number;
  /** Values run from 0 to `levels - 1`. */
  readonly levels: number;
  readonly buckets: number;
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

export function fingerprint(a: number, b: number): number {
  const product = Math.imul(a ^ ((b << 16) | (b >>> 16)), 0x2c1b3c6d);
  return product ^ (product >>> 15);
}

/** Maps a hash onto the numbers below `size`, by its high bits. */
function scale(hash: number, size: number): number {
  return ((hash >>> 1) * size * 2 ** -31) | 0;
}

export function findBucket(buckets: number, a: number): number {
  return scale(a, buckets);
}

export function findSlot(slots: number, b: number, pilot: number): number {
  return scale(Math.imul(b ^ Math.imul(pilot, 0x846ca68b), 0x7feb352d), slots);
}

/** Where a slot begins, in bits from the start of the table. */
export function locateSlot(buckets: number, bits: number, slot: number): number {
  return ((buckets << 4) + Math.imul(slot, bits)) | 0;
}

export function countWords({ buckets, bits, slots }: TableShape): number {
  return Math.ceil(locateSlot(buckets, bits, slots) / 32) + 1;
}

export function makeEmptyTable({ bits, levels }: Pick<TableShape, 'bits' | 'levels'>): Table {
  const shape = { bits, levels, buckets: 1, slots: 1 };
  return { ...shape, words: new Int32Array(countWords(shape)) };
}

/** The 32 bits that begin at `bit` of a word and run into the next. Shifts count modulo 32, hence the two steps. */
export function joinWords(low: number, high: number, bit: number): number {
  return (low >>> bit) | ((high << 1) << ~bit);
}

export function lookUp({ words, buckets, slots, bits, levels }: Table, a: number, b: number): number {
  const bucket = findBucket(buckets, a);
  const pilot = (words[bucket >> 1]! >> (bucket << 4)) & 0xffff;
  const bit = locateSlot(buckets, bits, findSlot(slots, b, pilot));
  const value = (joinWords(words[bit >> 5]!, words[(bit >> 5) + 1]!, bit) ^ fingerprint(a, b)) & ((1 << bits) - 1);
  return value < levels ? value : ABSENT;
}

export function lookUpText(table: Table, text: string, start = 0, end = text.length): number {
  let a = START_A;
  let b = START_B;
  for (let i = start; i < end; i++) {
    a = extendA(a, text.charCodeAt(i));
    b = extendB(b, text.charCodeAt(i));
  }
  return lookUp(table, a, b);
}
