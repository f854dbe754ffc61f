import { KIND, type Layer, type Model } from '../model/model.js';
import { findDates, findOrdinals } from '../patterns/dates.js';
import { listReadings, type Reading, readAsTyped, readBackwards, readLookAlikes } from '../patterns/disguises.js';
import { findKnownWords, type KnownWords } from '../patterns/known-words.js';
import type { Lattice } from '../patterns/lattice.js';
import { type Stripped, stripRepeatedKeys, stripSeparators } from '../patterns/padding.js';
import { findRepeats } from '../patterns/repeats.js';
import { findSentences } from '../patterns/sentences.js';
import { findSequences } from '../patterns/sequences.js';
import { findWalks } from '../patterns/walks.js';
import { findListedStem, findNearWords, findWords, RANK_TO_COST } from '../patterns/words.js';

/** The cheapest way found to build a password from known pieces and random characters. */
export interface Split {
  readonly cost: number;
  /** By kind, how many of `length` characters its pieces cover. */
  readonly coverage: readonly number[];
  /** The length of the password less its padding. */
  readonly length: number;
  /** How many known pieces its letters make up, or 0 if some are random. */
  readonly words: number;
}

export interface Splitter {
  readonly model: Model;
  readonly knownWords: readonly KnownWords[];
  readonly lattice: Lattice;
  /** The logarithm of the password's rank, or Infinity if it is not listed. */
  readonly rank: number;
  /** Whether to seek sentences, typos and words written backwards. */
  readonly isThorough: boolean;
}

/** A higher cost by rank comes from separators, and the words between them may be much cheaper. */
const MAX_LISTED_COST = 7;

/** As in "1stmay1990". */
const MIN_SPELT_DATE = 10;

/** A sentence takes several runs of letters, another script, or one long run that is no common word. */
const SEVERAL_RUNS = /[a-z][^a-z]+[a-z]|[^ -~]/;
const LONG_RUN = /[a-z]{7}/;

function findAllWords({ lattice, isThorough }: Splitter, layer: Layer, text: string, typed: Reading): void {
  const hasUnknownRun = findWords(lattice, layer, typed);
  for (const reading of readLookAlikes(text, typed)) findWords(lattice, layer, reading);
  findListedStem(lattice, layer, text);
  if (!isThorough) return;
  if (SEVERAL_RUNS.test(text) || (hasUnknownRun && LONG_RUN.test(text))) findSentences(lattice, layer, typed.codes);
  if (!hasUnknownRun) return;
  findWords(lattice, layer, readBackwards(typed));
  findNearWords(lattice, layer, text, typed.codes);
}

function splitText(splitter: Splitter, text: string, padding: number, repeated: boolean): Split {
  const { model, knownWords, lattice, rank } = splitter;
  const typed = readAsTyped(text);
  const { codes } = typed;
  lattice.clear(text.length);
  for (const words of knownWords) for (const reading of listReadings(text)) findKnownWords(lattice, words, reading);
  findDates(lattice, codes);
  if (text.length >= MIN_SPELT_DATE) findOrdinals(lattice, text);
  findSequences(lattice, codes);
  findWalks(lattice, codes);
  findRepeats(lattice, text, codes);
  // A listed password is a known piece itself, and the words inside it would tell nothing more.
  if (rank <= MAX_LISTED_COST) lattice.offer(KIND.password, 0, text.length, rank + RANK_TO_COST);
  else for (const layer of model) findAllWords(splitter, layer, text, typed);
  const cost = lattice.solve(codes) + padding;
  const coverage = lattice.measureCoverage(text.length);
  if (repeated) coverage[KIND.repeat] = text.length;
  return { cost, coverage, length: text.length, words: lattice.countWords(codes) };
}

/** A word drawn at random costs at least this. Cheaper ones in a row make a sentence, where grammar helps a guesser. */
const RANDOM_WORD_COST = 4.2;
const MAX_GRAMMAR_SAVING = 0.3;

/** Corrects a split by the words that its separators showed, since one piece may hold several. */
function readAsSentence(split: Split, separated: string): Split {
  const known = split.coverage[KIND.word]! + split.coverage[KIND.phrase]!;
  const isKnown = split.words >= 2 || known >= 0.75 * split.length;
  const words = isKnown ? (separated.match(/\p{L}+/gu)?.length ?? 0) : 0;
  if (words < 3) return split;
  const saving = Math.max(0, Math.min(MAX_GRAMMAR_SAVING, 1 - split.cost / words / RANDOM_WORD_COST));
  const isSpelt = split.length < 2 * words;
  return isSpelt ? split : { cost: split.cost * (1 - saving), coverage: split.coverage, length: split.length, words };
}

function pickCheaper(a: Split, b: Split): Split {
  return b.cost < a.cost ? b : a;
}

/** Splits a folded password as it is, without its separators and without its repeated keys, and keeps the cheapest. */
export function splitPassword({ text, cost }: Stripped, splitter: Splitter): Split {
  const repeated = cost > 0;
  let best = splitText(splitter, text, cost, repeated);
  const joined = stripSeparators(text);
  const padding = cost + (joined?.cost ?? 0);
  if (joined) best = pickCheaper(best, readAsSentence(splitText(splitter, joined.text, padding, repeated), text));
  const singleKeys = stripRepeatedKeys(joined?.text ?? text);
  if (singleKeys) best = pickCheaper(best, splitText(splitter, singleKeys.text, padding + singleKeys.cost, true));
  return best;
}
