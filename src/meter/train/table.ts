import {
  countWords,
  extendA,
  extendB,
  findBucket,
  findSlot,
  fingerprint,
  locateSlot,
  START_A,
  START_B,
  type Table,
  type TableShape,
} from '../model/table.js';

const KEYS_A_BUCKET = 5;
/** The share of slots that are used. The last buckets to be placed need some free ones to choose from. */
const LOAD = 0.99;
const PILOTS = 2 ** 16;
const MAX_ATTEMPTS = 20;

/** Collects distinct keys with their values, then packs them into a table. */
export class TableBuilder {
  /** Three numbers a key: its two hashes and its value. */
  private entries = new Int32Array(3 * 1024);
  private size = 0;

  constructor(private readonly format: Pick<TableShape, 'bits' | 'levels'>) {}

  /** Adds a key. The value is rounded and held within the table's levels. */
  add(a: number, b: number, value: number): void {
    if (3 * this.size === this.entries.length) {
      const grown = new Int32Array(2 * this.entries.length);
      grown.set(this.entries);
      this.entries = grown;
    }
    const at = 3 * this.size++;
    this.entries[at] = a;
    this.entries[at + 1] = b;
    this.entries[at + 2] = Math.max(0, Math.min(this.format.levels - 1, Math.round(value)));
  }

  addText(text: string, value: number): void {
    let a = START_A;
    let b = START_B;
    for (let i = 0; i < text.length; i++) {
      a = extendA(a, text.charCodeAt(i));
      b = extendB(b, text.charCodeAt(i));
    }
    this.add(a, b, value);
  }

  build(): Table {
    const { bits, levels } = this.format;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      // Each attempt has other buckets and more room.
      const buckets = Math.ceil((this.size / KEYS_A_BUCKET) * (1 + attempt / 20)) + attempt + 1;
      const shape = { bits, levels, buckets, slots: Math.ceil(this.size / LOAD) + 16 * (attempt + 1) };
      const words = this.place(shape);
      if (words) return { ...shape, words };
    }
    throw new Error('A key was added to a table twice.');
  }

  /** The keys of each bucket, as offsets into `entries`, the fullest bucket first. */
  private *listBuckets(shape: TableShape): Generator<[bucket: number, keys: number[]]> {
    const sizes = new Int32Array(shape.buckets);
    const latest = new Int32Array(shape.buckets).fill(-1);
    const earlier = new Int32Array(this.size);
    for (let key = 0; key < this.size; key++) {
      const bucket = findBucket(shape.buckets, this.entries[3 * key]!);
      sizes[bucket]!++;
      earlier[key] = latest[bucket]!;
      latest[bucket] = key;
    }
    for (const bucket of sizes.map((_, i) => i).sort((a, b) => sizes[b]! - sizes[a]! || a - b)) {
      const keys: number[] = [];
      for (let key = latest[bucket]!; key >= 0; key = earlier[key]!) keys.push(3 * key);
      yield [bucket, keys];
    }
  }

  private place(shape: TableShape): Int32Array | undefined {
    const words = new Int32Array(countWords(shape));
    const taken = new Uint8Array(shape.slots);
    for (const [bucket, keys] of this.listBuckets(shape)) {
      const hashes = keys.map((at) => this.entries[at + 1]!);
      const pilot = claimSlots(shape, hashes, taken);
      if (pilot === undefined) return undefined;
      write(words, 16 * bucket, pilot);
      for (const at of keys) {
        const [a, b, value] = [this.entries[at]!, this.entries[at + 1]!, this.entries[at + 2]!];
        write(
          words,
          locateSlot(shape.buckets, shape.bits, findSlot(shape.slots, b, pilot)),
          (fingerprint(a, b) ^ value) & ((1 << shape.bits) - 1),
        );
      }
    }
    return words;
  }
}

/** Finds the first pilot that sends every hash to a free slot, and takes those slots. */
function claimSlots(shape: TableShape, hashes: number[], taken: Uint8Array): number | undefined {
  for (let pilot = 0; pilot < PILOTS; pilot++) {
    let claimed = 0;
    for (; claimed < hashes.length; claimed++) {
      const slot = findSlot(shape.slots, hashes[claimed]!, pilot);
      if (taken[slot]) break;
      taken[slot] = 1;
    }
    if (claimed === hashes.length) return pilot;
    while (claimed > 0) taken[findSlot(shape.slots, hashes[--claimed]!, pilot)] = 0;
  }
  return undefined;
}

function write(words: Int32Array, bit: number, value: number): void {
  words[bit >> 5]! |= value << bit;
  words[(bit >> 5) + 1]! |= (value >>> 1) >>> ~bit;
}
