import {
  extendA,
  extendB,
  findBucket,
  findSlot,
  fingerprint,
  joinWords,
  locateSlot,
  START_A,
  START_B,
  type Table,
} from './table.js';

/**
 * Keys that are looked up together. A look-up waits twice for main memory, which is most of what a check costs.
 * In short loops without branches, the processor waits for many at once. With plain look-ups, a typical check
 * takes 16% longer.
 */
export class Batch {
  size = 0;
  private readonly as: Int32Array;
  private readonly bs: Int32Array;
  /** By key: where to read next, and what was read there. */
  private readonly places: Int32Array;
  private readonly found: Int32Array;
  /** By key: a number of the caller's. */
  readonly tags: Int32Array;

  constructor(readonly capacity: number) {
    this.as = new Int32Array(capacity);
    this.bs = new Int32Array(capacity);
    this.places = new Int32Array(capacity);
    this.found = new Int32Array(capacity);
    this.tags = new Int32Array(capacity);
  }

  add(a: number, b: number, tag: number): void {
    const key = this.size++;
    this.as[key] = a;
    this.bs[key] = b;
    this.tags[key] = tag;
  }

  /** Adds a stretch of text, less the character at `skip`. */
  addCodes(codes: readonly number[], start: number, end: number, skip: number): void {
    let a = START_A;
    let b = START_B;
    for (let i = start; i < end; i++) {
      if (i === skip) continue;
      a = extendA(a, codes[i]!);
      b = extendB(b, codes[i]!);
    }
    this.add(a, b, skip);
  }

  /** Gives the keys' values in the order of adding, until the next call. Noise is `table.levels` or more. */
  lookUp({ words, buckets, slots, bits }: Table): Int32Array {
    const { as, bs, places, found, size } = this;
    for (let key = 0; key < size; key++) places[key] = findBucket(buckets, as[key]!);
    for (let key = 0; key < size; key++) found[key] = words[places[key]! >> 1]!;
    for (let key = 0; key < size; key++) {
      const pilot = (found[key]! >> (places[key]! << 4)) & 0xffff;
      places[key] = locateSlot(buckets, bits, findSlot(slots, bs[key]!, pilot));
    }
    for (let key = 0; key < size; key++) found[key] = words[places[key]! >> 5]!;
    for (let key = 0; key < size; key++) {
      const slot = joinWords(found[key]!, words[(places[key]! >> 5) + 1]!, places[key]!);
      found[key] = (slot ^ fingerprint(as[key]!, bs[key]!)) & ((1 << bits) - 1);
    }
    return found;
  }
}
