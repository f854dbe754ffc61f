import { KIND, type Kind } from '../model/model.js';
import { classOf, LETTER, priceCharacter } from '../text.js';

/** The cost of guessing what kind of piece comes next. */
const JOIN_COST = 0.5;
/** What a stretch of random characters costs beyond its characters. */
export const RANDOM_COST = 0.4;
const NONE = -1;
const NO_COVERAGE = Object.keys(KIND).map(() => 0);
const NOT_WORDS = (1 << KIND.repeat) | (1 << KIND.date);

// The fields of an edge. Costs are kept in hundredths, so that all are integers.
const START = 0;
const COST = 1;
/** A bit for its kind, and one more if it is disguised. */
const KINDS = 2;
/** The edge offered before it that ends at the same position. */
const OLDER = 3;
const EDGE_SIZE = 4;

/**
 * Every piece found in a text, as edges between its positions. A password has dozens, so they are kept in a typed
 * array that the next text writes over.
 */
export class Lattice {
  private size = 0;
  private edges = new Int32Array(256 * EDGE_SIZE);
  /** For each position: its newest edge, and the cost, last step and its kinds on the cheapest way there. */
  private newest = new Int32Array(0);
  private totals = new Float64Array(0);
  private lastStarts = new Int32Array(0);
  private lastKinds = new Int32Array(0);
  private readonly ignored: number;

  /** Pieces of the `ignored` kinds are left out, to measure what their module adds. */
  constructor(ignored: readonly Kind[] = []) {
    this.ignored = ignored.reduce<number>((bits, kind) => bits | (1 << kind), 0);
  }

  clear(length: number): void {
    if (length >= this.newest.length) {
      this.newest = new Int32Array(2 * length + 1);
      this.totals = new Float64Array(2 * length + 1);
      this.lastStarts = new Int32Array(2 * length + 1);
      this.lastKinds = new Int32Array(2 * length + 1);
    }
    this.size = 0;
    for (let end = 0; end <= length; end++) this.newest[end] = NONE;
  }

  offer(kind: Kind, start: number, end: number, cost: number, disguised = false): void {
    const kinds = (1 << kind) | (disguised ? 1 << KIND.disguise : 0);
    if (kinds & this.ignored) return;
    if (this.size === this.edges.length) this.grow();
    const { edges, newest, size } = this;
    edges[size + START] = start;
    edges[size + COST] = 100 * cost + 0.5;
    edges[size + KINDS] = kinds;
    edges[size + OLDER] = newest[end]!;
    newest[end] = size;
    this.size += EDGE_SIZE;
  }

  private grow(): void {
    const grown = new Int32Array(2 * this.edges.length);
    grown.set(this.edges);
    this.edges = grown;
  }

  /**
   * Offers a pattern that runs from `start` to `end`, and each part of it that shares one of its ends, since a
   * neighbour may claim the rest. Those are linear in number, where all its parts would be quadratic.
   */
  offerRun(kind: Kind, start: number, end: number, least: number, price: (from: number, to: number) => number): void {
    for (let to = start + least; to <= end; to++) this.offer(kind, start, to, price(start, to));
    for (let from = start + 1; from <= end - least; from++) this.offer(kind, from, end, price(from, end));
  }

  /** Whether any piece starts at a position that passes the test. */
  hasStart(holds: (start: number) => boolean): boolean {
    for (let edge = 0; edge < this.size; edge += EDGE_SIZE) if (holds(this.edges[edge + START]!)) return true;
    return false;
  }

  /** The cost of the shortest path through the text, over pieces and random characters. The older piece wins a tie. */
  solve(codes: readonly number[]): number {
    const { edges, newest, totals, lastStarts, lastKinds } = this;
    totals[0] = 0;
    let randomStart = 0;
    let randomCost = Infinity;
    let randomClass = NONE;
    for (let end = 1; end <= codes.length; end++) {
      const code = codes[end - 1]!;
      const kind = classOf(code);
      const afresh = totals[end - 1]! + RANDOM_COST;
      if (afresh < randomCost || kind !== randomClass) {
        randomStart = end - 1;
        randomCost = afresh;
        randomClass = kind;
      }
      randomCost += priceCharacter(code);
      let cheapest = randomCost;
      let last = NONE;
      for (let edge = newest[end]!; edge !== NONE; edge = edges[edge + OLDER]!) {
        const cost = totals[edges[edge + START]!]! + 0.01 * edges[edge + COST]!;
        if (cost > cheapest) continue;
        cheapest = cost;
        last = edge;
      }
      totals[end] = cheapest + JOIN_COST;
      lastStarts[end] = last === NONE ? randomStart : edges[last + START]!;
      lastKinds[end] = last === NONE ? 0 : edges[last + KINDS]!;
    }
    return Math.max(0, totals[codes.length]! - JOIN_COST);
  }

  /** How many pieces on the path that `solve` found hold letters, or 0 if it has random letters. */
  countWords(codes: readonly number[]): number {
    let words = 0;
    for (let end = codes.length; end > 0; end = this.lastStarts[end]!) {
      let at = this.lastStarts[end]!;
      while (at < end && classOf(codes[at]!) !== LETTER) at++;
      if (at === end || this.lastKinds[end]! & NOT_WORDS) continue;
      // A lone letter may be "a" or "I", or a plural.
      if (this.lastKinds[end] === 0 && end - at > 1) return 0;
      words++;
    }
    return words;
  }

  /** How many characters each kind covers, on the path that `solve` found. */
  measureCoverage(length: number): number[] {
    const coverage = NO_COVERAGE.slice();
    for (let end = length; end > 0; end = this.lastStarts[end]!) {
      for (let kind = 0, kinds = this.lastKinds[end]!; kinds !== 0; kind++, kinds >>= 1) {
        coverage[kind]! += (kinds & 1) * (end - this.lastStarts[end]!);
      }
    }
    return coverage;
  }
}
