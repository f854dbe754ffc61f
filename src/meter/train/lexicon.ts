import { isStemLength, KIND, KIND_BITS, type Layer, MAX_WORD_LENGTH, TABLES, type WordKind } from '../model/model.js';
import { RANDOM_COST } from '../patterns/lattice.js';
import { MAX_TYPO_LENGTH, MIN_TYPO_LENGTH } from '../patterns/words.js';
import { classOf, LETTER, priceCharacter } from '../text.js';
import { TableBuilder } from './table.js';

const MAX_COST = ((TABLES.words.levels >> KIND_BITS) - 1) * TABLES.words.step;
/** Words costlier than this get no entries for their typos. */
const MAX_TYPO_COST = 5.2;

function priceAtRandom(word: string): number {
  // Short runs of letters would be found everywhere, and tell nothing.
  let cost = classOf(word.charCodeAt(0)) === LETTER && word.charCodeAt(0) < 0x80 ? 0 : RANDOM_COST;
  for (let i = 0; i < word.length; i++) cost += priceCharacter(word.charCodeAt(i));
  return cost;
}

/** The pieces that passwords are built from. A piece's probability is the sum of what its sources give it. */
export class Lexicon {
  private readonly probabilities = new Map<string, number>();
  /** For each piece, the kind that its most generous source gave it. */
  private readonly kinds = new Map<string, { kind: WordKind; probability: number }>();
  private readonly typoProne = new Set<string>();

  /** Adds a folded piece. A source that cannot tell what kind it is gives none. */
  add(word: string, probability: number, kind?: WordKind): void {
    if (word === '' || word.length > MAX_WORD_LENGTH) return;
    this.probabilities.set(word, (this.probabilities.get(word) ?? 0) + probability);
    if (kind && probability > (this.kinds.get(word)?.probability ?? 0)) this.kinds.set(word, { kind, probability });
  }

  /** Makes a piece at least this likely. For a source that gives the same piece many times over. */
  raise(word: string, probability: number, kind?: WordKind): void {
    const lacking = probability - (this.probabilities.get(word) ?? 0);
    if (lacking > 0) this.add(word, lacking, kind);
  }

  /** Has a piece found with a slip in it too, if it is common. That takes an entry for each of its characters. */
  allowTypos(word: string): void {
    this.typoProne.add(word);
  }

  /** Packs the `limit` likeliest pieces among those that are cheaper than their characters. */
  build(limit: number): Pick<Layer['tables'], 'words' | 'stems' | 'typos'> {
    const useful: { word: string; cost: number }[] = [];
    for (const [word, probability] of this.probabilities) {
      const cost = Math.max(0.5, -Math.log10(probability));
      if (cost < priceAtRandom(word)) useful.push({ word, cost });
    }
    const words = new TableBuilder(TABLES.words);
    const stems = new Set<string>();
    const typos = new Map<string, number>();
    for (const { word, cost } of useful.sort((a, b) => a.cost - b.cost).slice(0, limit)) {
      const kind = KIND[this.kinds.get(word)?.kind ?? 'word'];
      words.addText(word, (Math.round(Math.min(cost, MAX_COST) / TABLES.words.step) << KIND_BITS) + kind);
      for (let length = 1; length < word.length; length++) if (isStemLength(length)) stems.add(word.slice(0, length));
      const isTypoLength = word.length >= MIN_TYPO_LENGTH && word.length <= MAX_TYPO_LENGTH;
      if (cost > MAX_TYPO_COST || !isTypoLength || classOf(word.charCodeAt(word.length - 1)) !== LETTER) continue;
      if (!this.typoProne.has(word)) continue;
      for (let skip = 0; skip <= word.length; skip++) {
        const shortened = word.slice(0, skip) + word.slice(skip + 1);
        typos.getOrInsert(shortened, cost);
      }
    }
    const stemTable = new TableBuilder(TABLES.stems);
    for (const stem of stems) stemTable.addText(stem, 0);
    const typoTable = new TableBuilder(TABLES.typos);
    for (const [shortened, cost] of typos) typoTable.addText(shortened, cost / TABLES.typos.step);
    return { words: words.build(), stems: stemTable.build(), typos: typoTable.build() };
  }
}
