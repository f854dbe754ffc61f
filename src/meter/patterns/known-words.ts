import { KIND, type Kind } from '../model/model.js';
import { extendA, START_A } from '../model/table.js';
import { fold, removeSpecials } from '../text.js';
import type { Reading } from './disguises.js';
import type { Lattice } from './lattice.js';
import { offerWord } from './words.js';

/** Words that a guesser is taken to know already: the user's details, the site's words, or banned words. */
export interface KnownWords {
  readonly kind: Kind;
  /** Folded, without specials, with their costs. */
  readonly costs: ReadonlyMap<string, number>;
  /** Hashes of their beginnings, which tell a scan when to stop. */
  readonly stems: ReadonlySet<number>;
}

const MAX_DETAIL_LENGTH = 256;
const MIN_PART_LENGTH = 4;
const MAX_PART_LENGTH = 16;

function index(kind: Kind, costs: Map<string, number>): KnownWords {
  const stems = new Set<number>();
  for (const word of costs.keys()) {
    for (let i = 0, hash = START_A; i < word.length; i++) {
      hash = extendA(hash, word.charCodeAt(i));
      stems.add(hash);
    }
  }
  return { kind, costs, stems };
}

/** Takes each detail whole, its words and numbers, and the beginnings of its words, as in nicknames. */
export function collectDetails(kind: Kind, details: readonly string[]): KnownWords {
  const costs = new Map<string, number>();
  const add = (word: string, cost: number): void => {
    if (word.length >= 2 && cost < (costs.get(word) ?? Infinity)) costs.set(word, cost);
  };
  for (const whole of details) {
    const detail = whole.slice(0, MAX_DETAIL_LENGTH);
    for (const part of [detail, ...detail.split(/[@\s]/)]) add(removeSpecials(fold(part)), 0.5);
    const words = fold(detail.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')).match(/[\p{L}\p{M}]+|\d+/gu) ?? [];
    for (const word of words) {
      add(word, word.length > 2 ? 0.5 : 1.2);
      for (let end = MIN_PART_LENGTH; end < Math.min(word.length, MAX_PART_LENGTH); end++) {
        add(word.slice(0, end), 1.3);
        add(word.slice(-end), 1.6);
      }
    }
  }
  return index(kind, costs);
}

export function collectBannedWords(words: readonly string[]): KnownWords {
  return index(KIND.site, new Map(words.map((word) => [removeSpecials(fold(word)) || fold(word), 0.5])));
}

export function findKnownWords(lattice: Lattice, { kind, costs, stems }: KnownWords, reading: Reading): void {
  const { codes } = reading;
  for (let start = 0; start < codes.length; start++) {
    for (let end = start + 1, hash = START_A; end <= codes.length; end++) {
      hash = extendA(hash, codes[end - 1]!);
      if (!stems.has(hash)) break;
      const cost = costs.get(String.fromCharCode(...codes.slice(start, end)));
      if (cost !== undefined) offerWord(lattice, reading, kind, start, end, cost);
    }
  }
}
