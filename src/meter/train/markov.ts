import { extendA, extendB, START_A, START_B, type Table } from '../model/table.js';
import { LAST_MARKER, PENALTY, UNSEEN_COST } from '../modules/markov.js';
import { TableBuilder } from './table.js';

/** Marked texts, end to end, with the weight of each character. */
export class Corpus {
  codes = new Uint16Array(1024);
  weights = new Float32Array(1024);
  /** How many characters before each one lie in its own text, marker included. It is 0 for a marker. */
  reaches = new Uint8Array(1024);
  length = 0;

  add(text: readonly number[], weight: number): void {
    while (this.length + text.length > this.codes.length) this.grow();
    for (let i = 0, reach = 0; i < text.length; i++, this.length++) {
      const code = text[i]!;
      reach = code <= LAST_MARKER ? 0 : Math.min(reach + 1, 255);
      this.codes[this.length] = code;
      this.weights[this.length] = weight;
      this.reaches[this.length] = reach;
    }
  }

  /** The character `back` places before a position, or 0 beyond its marker. */
  before(position: number, back: number): number {
    return back > this.reaches[position]! ? 0 : this.codes[position - back]!;
  }

  private grow(): void {
    const { codes, weights, reaches } = this;
    this.codes = new Uint16Array(2 * codes.length);
    this.weights = new Float32Array(2 * codes.length);
    this.reaches = new Uint8Array(2 * codes.length);
    this.codes.set(codes);
    this.weights.set(weights);
    this.reaches.set(reaches);
  }
}

export interface ChainSettings {
  readonly format: { readonly bits: number; readonly levels: number; readonly step: number };
  readonly memory: number;
  readonly minCount: number;
}

/** The share of a transition's count, up to this much, that goes to the shorter context. */
const DISCOUNT = 1.3;

/** The predicted positions, radix-sorted by the characters before them, so that each context is one stretch. */
function sortByContext(corpus: Corpus, memory: number): Int32Array {
  let sorted = new Int32Array(corpus.length);
  let size = 0;
  for (let position = 0; position < corpus.length; position++) if (corpus.reaches[position]) sorted[size++] = position;
  sorted = sorted.subarray(0, size);
  let spare = new Int32Array(size);
  for (let back = memory; back >= 1; back--) {
    const offsets = new Int32Array(0x10001);
    for (let i = 0; i < size; i++) offsets[corpus.before(sorted[i]!, back) + 1]!++;
    for (let code = 1; code < offsets.length; code++) offsets[code]! += offsets[code - 1]!;
    for (let i = 0; i < size; i++) spare[offsets[corpus.before(sorted[i]!, back)]!++] = sorted[i]!;
    [sorted, spare] = [spare, sorted];
  }
  return sorted;
}

/** The positions that share a context, with how often each character follows it. */
interface Context {
  /** Nearest character first. */
  readonly codes: readonly number[];
  readonly start: number;
  readonly end: number;
  readonly counts: Map<number, number>;
}

/**
 * Trains a Markov chain with interpolated Kneser-Ney smoothing. It walks the tree of contexts depth first, so that
 * memory holds one branch of counts at a time.
 */
export function trainChain(corpus: Corpus, { format, memory, minCount }: ChainSettings): Table {
  const sorted = sortByContext(corpus, memory);
  const table = new TableBuilder(format);
  const discount = (count: number): number => Math.min(DISCOUNT, 0.75 * count);

  function count(codes: number[], start: number, end: number): Context {
    const counts = new Map<number, number>();
    for (let i = start; i < end; i++) {
      const code = corpus.codes[sorted[i]!]!;
      counts.set(code, (counts.get(code) ?? 0) + corpus.weights[sorted[i]!]!);
    }
    return { codes, start, end, counts };
  }

  /** The contexts that are one character longer and have a transition worth keeping. */
  function lengthen({ codes, start, end }: Context): Context[] {
    const longer: Context[] = [];
    const back = codes.length + 1;
    if (back > memory) return longer;
    for (let from = start, to = from; from < end; from = to) {
      const code = corpus.before(sorted[from]!, back);
      let weight = 0;
      while (to < end && corpus.before(sorted[to]!, back) === code) weight += corpus.weights[sorted[to++]!]!;
      if (code === 0 || weight < minCount) continue;
      const context = count([...codes, code], from, to);
      if ([...context.counts.values()].some((seen) => seen >= minCount)) longer.push(context);
    }
    return longer;
  }

  function store(code: number, context: readonly number[], probability: number): void {
    const a = context.reduce(extendA, extendA(START_A, code));
    const b = context.reduce(extendB, extendB(START_B, code));
    table.add(a, b, -Math.log10(probability) / format.step);
  }

  function visit(context: Context, shorter: Map<number, number> | undefined): void {
    const longer = lengthen(context);
    // What a longer context predicts counts here only by its discount.
    const left = new Map(context.counts);
    for (const { counts } of longer) {
      for (const [code, seen] of counts) if (seen >= minCount) left.set(code, left.get(code)! - seen + discount(seen));
    }
    const isKept = (code: number): boolean => !shorter || context.counts.get(code)! >= minCount;
    let total = 0;
    let passedDown = 0;
    for (const [code, seen] of left) {
      total += seen;
      passedDown += isKept(code) ? discount(seen) : seen;
    }
    const probabilities = new Map<number, number>();
    for (const [code, seen] of left) {
      if (!isKept(code)) continue;
      const probability = (seen - discount(seen) + passedDown * (shorter?.get(code) ?? 10 ** -UNSEEN_COST)) / total;
      probabilities.set(code, probability);
      store(code, context.codes, probability);
    }
    if (shorter) store(PENALTY, context.codes, passedDown / total);
    for (const next of longer) visit(next, probabilities);
  }

  visit(count([], 0, sorted.length), undefined);
  return table.build();
}
