import { KIND, type Layer, priceShare, TABLES, VOCABULARY_COST_BITS } from '../model/model.js';
import { ABSENT, extendA, extendB, lookUp, START_A, START_B } from '../model/table.js';
import { classOf, LETTER } from '../text.js';
import type { Lattice } from './lattice.js';

export const MAX_VOCABULARY_WORD_LENGTH = 16;
/** The cost of guessing the language, which a sentence pays once. */
const LANGUAGE_COST = 1.3;
/** The cost of guessing that one more word follows. */
const NEXT_WORD_COST = 0.3;
/** Past this cost a word is rare, and as often a chance hit inside a name, so the rest of its cost counts twice. */
const RARE_WORD_COST = 3;
/** Words this cheap are the hundred commonest of their language, which are mostly its grammar. */
const GRAMMAR_WORD_COST = 2;
/** Each grammar word narrows down the words around it, and takes this share off the sentence's cost. */
const GRAMMAR_SAVING = 0.1;
const MAX_SENTENCE_SAVING = 0.5;
/** Shorter texts can be cut into grammar words by chance. */
const MIN_GRAMMAR_LENGTH = 14;

/** Words of one language in a row, up to some position in the text. */
interface Sentence {
  readonly language: number;
  readonly start: number;
  readonly cost: number;
  readonly grammarWords: number;
}

function addWord(before: Sentence | undefined, language: number, start: number, wordCost: number): Sentence {
  const cost = wordCost + Math.max(0, wordCost - RARE_WORD_COST);
  return {
    language,
    start: before?.start ?? start,
    cost: cost + (before ? before.cost + NEXT_WORD_COST : LANGUAGE_COST),
    grammarWords: (before?.grammarWords ?? 0) + (wordCost <= GRAMMAR_WORD_COST ? 1 : 0),
  };
}

function priceSentence({ start, cost, grammarWords }: Sentence, end: number): number {
  if (end - start < MIN_GRAMMAR_LENGTH) return cost;
  return cost * (1 - Math.min(MAX_SENTENCE_SAVING, GRAMMAR_SAVING * grammarWords));
}

function isBetweenLetters(codes: readonly number[], at: number): boolean {
  return at > 0 && at < codes.length && classOf(codes[at - 1]!) === LETTER && classOf(codes[at]!) === LETTER;
}

/** Keeps one sentence for each language: the longest, and of those the cheapest. */
function keepBest(sentences: Sentence[], next: Sentence): void {
  const rival = sentences.find(({ language }) => language === next.language);
  if (!rival) sentences.push(next);
  else if (next.start < rival.start || (next.start === rival.start && next.cost < rival.cost))
    Object.assign(rival, next);
}

/**
 * Finds two or more words of one language in a row. They cost less than the same words found one by one, since a
 * guesser picks the language once. A sentence never begins or ends inside a run of letters.
 */
export function findSentences(lattice: Lattice, { tables, share }: Layer, codes: readonly number[]): void {
  const endingAt: (Sentence[] | undefined)[] = new Array(codes.length + 1);
  for (let start = 0; start < codes.length; start++) {
    const mayBegin = start === 0 || (classOf(codes[start]!) === LETTER && !isBetweenLetters(codes, start));
    const open = endingAt[start];
    if (!open && !mayBegin) continue;
    const last = Math.min(codes.length, start + MAX_VOCABULARY_WORD_LENGTH);
    for (let end = start + 1, a = START_A, b = START_B; end <= last; end++) {
      a = extendA(a, codes[end - 1]!);
      b = extendB(b, codes[end - 1]!);
      // A word has one entry for each language that it belongs to.
      for (let entry = 0; ; entry++) {
        const value = lookUp(tables.vocabulary, extendA(a, entry), extendB(b, entry));
        if (value === ABSENT) break;
        const language = value >> VOCABULARY_COST_BITS;
        const before = open?.find((sentence) => sentence.language === language);
        if (!before && !mayBegin) continue;
        const cost = (value & ((1 << VOCABULARY_COST_BITS) - 1)) * TABLES.vocabulary.step;
        const sentence = addWord(before, language, start, cost);
        if (before && !isBetweenLetters(codes, end)) {
          lattice.offer(KIND.sentence, sentence.start, end, priceSentence(sentence, end) + priceShare(share));
        }
        endingAt[end] ??= [];
        keepBest(endingAt[end]!, sentence);
      }
    }
  }
}
