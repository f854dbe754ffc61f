import {
  countWords,
  extendA,
  extendB,
  fingerprint,
  locate,
  START_A,
  START_B,
  type Table,
  type TableShape,
} from '../model/table.js';

const MAX_ATTEMPTS = 100;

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
    const size = Math.max(this.size, 2);
    // Segment length and load are those that Graf and Lemire found to peel at the first or second attempt.
    const segment = 2 ** Math.min(16, Math.floor(Math.log(size) / Math.log(3.33) + 2.25));
    const room = size * Math.max(1.125, 0.875 + 1.5 / Math.log10(size));
    for (let seed = 0; seed < MAX_ATTEMPTS; seed++) {
      const slots = segment * Math.max(3, Math.ceil((room * (1 + seed / 200)) / segment));
      const shape = { bits: this.format.bits, levels: this.format.levels, seed, segment, slots };
      const order = this.peel(shape);
      if (order) return { ...shape, words: pack(shape, this.assign(shape, order)) };
    }
    throw new Error('A key was added to a table twice.');
  }

  private locateKey(shape: TableShape, key: number, slots: Int32Array): void {
    locate(shape, this.entries[3 * key]!, this.entries[3 * key + 1]!, slots);
  }

  /** Removes, one after another, keys that have a slot to themselves. Gives [key, slot] pairs, unless some remain. */
  private peel(shape: TableShape): Int32Array | undefined {
    const users = new Int32Array(shape.slots);
    const keys = new Int32Array(shape.slots);
    const slots = new Int32Array(3);
    for (let key = 0; key < this.size; key++) {
      this.locateKey(shape, key, slots);
      for (const slot of slots) {
        users[slot]!++;
        keys[slot]! ^= key;
      }
    }
    const order = new Int32Array(2 * this.size);
    const waiting: number[] = [];
    let length = 0;
    for (let first = 0; first < shape.slots; first++) {
      for (let own: number | undefined = first; own !== undefined; own = waiting.pop()) {
        if (users[own] !== 1) continue;
        const key = keys[own]!;
        order[length++] = key;
        order[length++] = own;
        this.locateKey(shape, key, slots);
        for (const slot of slots) {
          keys[slot]! ^= key;
          if (--users[slot]! === 1) waiting.push(slot);
        }
      }
    }
    return length === order.length ? order : undefined;
  }

  private assign(shape: TableShape, order: Int32Array): Int32Array {
    const values = new Int32Array(shape.slots);
    const slots = new Int32Array(3);
    for (let i = order.length - 2; i >= 0; i -= 2) {
      const at = 3 * order[i]!;
      this.locateKey(shape, order[i]!, slots);
      const wanted = fingerprint(this.entries[at]!, this.entries[at + 1]!) ^ this.entries[at + 2]!;
      values[order[i + 1]!] = wanted ^ values[slots[0]!]! ^ values[slots[1]!]! ^ values[slots[2]!]!;
    }
    return values;
  }
}

function pack(shape: TableShape, values: Int32Array): Int32Array {
  const words = new Int32Array(countWords(shape));
  for (let slot = 0; slot < values.length; slot++) {
    const value = values[slot]! & (-1 >>> (32 - shape.bits));
    const bit = slot * shape.bits;
    words[bit >>> 5]! |= value << (bit & 31);
    words[(bit >>> 5) + 1]! |= (value >>> 1) >>> (31 - (bit & 31));
  }
  return words;
}
