import { TABLES, VOCABULARY_COST_BITS } from '../model/model.js';
import type { Table } from '../model/table.js';
import { MAX_VOCABULARY_WORD_LENGTH } from '../patterns/sentences.js';
import { TableBuilder } from './table.js';

/** One language's folded words, each with its rank from 1. */
export type Vocabulary = ReadonlyMap<string, number>;

/** By length, the last rank at which an ASCII word counts. Any text could be cut into the rarer short ones. */
const MAX_RANKS = [0, 60, 500, 4000];

/** Packs the words of several languages. A word's key ends in 0 for its first language, 1 for its second, and so on. */
export function buildVocabulary(languages: readonly Vocabulary[]): Table {
  const { levels, step } = TABLES.vocabulary;
  if (languages.length > levels >> VOCABULARY_COST_BITS) throw new Error('The vocabulary has too many languages.');
  const table = new TableBuilder(TABLES.vocabulary);
  const entries = new Map<string, number>();
  for (const [language, ranks] of languages.entries()) {
    for (const [word, rank] of ranks) {
      const isScrap = word.charCodeAt(0) < 0x80 && rank > (MAX_RANKS[word.length] ?? Infinity);
      if (word === '' || isScrap || word.length > MAX_VOCABULARY_WORD_LENGTH) continue;
      const entry = entries.get(word) ?? 0;
      entries.set(word, entry + 1);
      const level = Math.min(Math.round(Math.log10(rank + 5) / step), (1 << VOCABULARY_COST_BITS) - 1);
      table.addText(word + String.fromCharCode(entry), (language << VOCABULARY_COST_BITS) + level);
    }
  }
  return table.build();
}
