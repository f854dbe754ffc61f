import { type Layer, type Parameters, type Scale, TABLES } from '../model/model.js';
import {
  cutIntoRuns,
  markWhole,
  priceAdaptive,
  priceHierarchical,
  RUN_MEMORY,
  RUN_TYPE_MEMORY,
} from '../modules/chains.js';
import { classOf, findRunEnd, LETTER } from '../text.js';
import { Lexicon } from './lexicon.js';
import { Corpus, trainChain } from './markov.js';
import { TableBuilder } from './table.js';
import { buildVocabulary, type Vocabulary } from './vocabulary.js';

/** A distinct folded password, with the number of accounts that use it. */
export type Entry = readonly [password: string, count: number];

export interface Training {
  readonly parameters: Parameters;
  /** Words from other sources, which the pieces of the passwords will join. */
  readonly lexicon?: Lexicon;
  /** Folded words that the chains learn beside the passwords. */
  readonly spellings?: readonly string[];
  /** The common words of each language, for finding sentences. */
  readonly vocabularies?: readonly Vocabulary[];
  /** Called after each of the `TRAINING_STEPS` steps. */
  readonly onStep?: () => void;
}

export const TRAINING_STEPS = 6;
/** Past this many characters the chains learn from a sample, which bounds memory. */
const MAX_CORPUS = 15_000_000;
const MAX_WORDS = 1_400_000;
/** So many of the most common passwords count as pieces of longer ones. */
const COMMON_PASSWORDS = 30_000;
const FAMOUS_PASSWORDS = 1000;
/** How likely the next piece is to be a run of letters, digits or specials, when it may be. */
const RUN_SHARES = [0.5, 0.7, 0.15];
/** Taken off each run's weight, since one that was seen once is seldom seen again. */
const RUN_DISCOUNT = 1.2;
/** A short list says little about how likely its entries are, so it is taken as part of one of at least this size. */
const MIN_ACCOUNTS = 1000;

/** The chains should learn how new passwords look, so that popularity counts for little. */
function weigh(count: number): number {
  return Math.max(1, count) ** 0.4;
}

function buildRanks(entries: readonly Entry[]): Layer['tables']['ranks'] {
  const table = new TableBuilder(TABLES.ranks);
  for (let start = 0, end = 0; start < entries.length; start = end) {
    while (end < entries.length && entries[end]![1] === entries[start]![1]) end++;
    const sharedRank = Math.log10((start + 1 + end) / 2);
    for (let i = start; i < end; i++) table.addText(entries[i]![0], sharedRank / TABLES.ranks.step);
  }
  return table.build();
}

/** Adds the common passwords, and the runs of every password, each class of run with its own distribution. */
function addPieces(lexicon: Lexicon, entries: readonly Entry[], sample: readonly Entry[]): void {
  const accounts = entries.reduce((sum, [, count]) => sum + count, MIN_ACCOUNTS);
  entries.slice(0, COMMON_PASSWORDS).forEach(([password, count], rank) => {
    lexicon.allowTypos(password);
    const isFamous = rank < FAMOUS_PASSWORDS && password.length > 4;
    lexicon.add(password, (0.3 * count) / accounts, isFamous ? 'password' : undefined);
  });
  const runs = new Map<string, number>();
  const totals = [MIN_ACCOUNTS, MIN_ACCOUNTS, MIN_ACCOUNTS];
  for (const [password, count] of sample) {
    const weight = weigh(count);
    for (let start = 0, end = 0; start < password.length; start = end) {
      end = findRunEnd(password, start);
      const kind = classOf(password.charCodeAt(start));
      // Short runs of letters inside a password are mostly the debris of random ones.
      if (kind === LETTER && end - start <= 2 && start > 0 && end < password.length) continue;
      const run = password.slice(start, end);
      runs.set(run, (runs.get(run) ?? 0) + weight);
      totals[kind]! += weight;
    }
  }
  for (const [run, weight] of runs) {
    const kind = classOf(run.charCodeAt(0));
    if (weight <= RUN_DISCOUNT) continue;
    lexicon.allowTypos(run);
    lexicon.add(run, (RUN_SHARES[kind]! * (weight - RUN_DISCOUNT)) / totals[kind]!);
  }
}

/** The median, and the median absolute deviation scaled to a normal's standard deviation: Hampel's estimators. */
function findScale(costs: number[]): Scale {
  const median = (values: number[]): number => Float64Array.from(values).sort()[values.length >> 1]!;
  const centre = median(costs);
  const spread = Math.max(0.5, 1.4826 * median(costs.map((cost) => Math.abs(cost - centre))));
  return { centre: Number(centre.toFixed(3)), spread: Number(spread.toFixed(3)) };
}

function takeSample<T>(items: readonly T[], stride: number): readonly T[] {
  return stride <= 1 ? items : items.filter((_, i) => i < COMMON_PASSWORDS / 100 || i % Math.ceil(stride) === 0);
}

/** Learns one layer from a list of passwords, most common first. */
export function trainLayer(entries: readonly Entry[], training: Training): Layer {
  const { parameters, lexicon = new Lexicon(), spellings = [], vocabularies = [], onStep } = training;
  const { memory, minCount } = parameters;
  const step = <T>(result: T): T => {
    onStep?.();
    return result;
  };
  const sample = takeSample(entries, entries.reduce((sum, [password]) => sum + password.length + 2, 0) / MAX_CORPUS);
  const collect = (mark: (folded: string) => number[] | undefined, words: readonly string[]): Corpus => {
    const corpus = new Corpus();
    for (const [password, count] of sample) corpus.add(mark(password) ?? [], weigh(count));
    for (const word of words) corpus.add(mark(word) ?? [], 1);
    return corpus;
  };
  const markTypes = (folded: string): number[] | undefined => cutIntoRuns(folded, parameters)?.types;
  const markRuns = (folded: string): number[] | undefined => cutIntoRuns(folded, parameters)?.runs;

  const ranks = step(buildRanks(entries));
  const adaptive = step(trainChain(collect(markWhole, spellings), { format: TABLES.adaptive, memory, minCount }));
  const runTypes = step(
    trainChain(collect(markTypes, []), { format: TABLES.runTypes, memory: RUN_TYPE_MEMORY, minCount }),
  );
  const runs = step(
    trainChain(collect(markRuns, spellings), { format: TABLES.runs, memory: RUN_MEMORY, minCount: 4 * minCount }),
  );
  step(addPieces(lexicon, entries, sample));
  const vocabulary = buildVocabulary(vocabularies);
  const tables = { ranks, ...step(lexicon.build(MAX_WORDS)), adaptive, runTypes, runs, vocabulary };

  const typical = takeSample(entries, entries.length / 50_000).map(([password]) => password);
  const scales = {
    adaptive: findScale(typical.map((password) => priceAdaptive({ parameters, tables }, password))),
    hierarchical: findScale(typical.map((password) => priceHierarchical({ parameters, tables }, password))),
  };
  const blocklist = entries.slice(0, parameters.blocklistSize).map(([password]) => password);
  return { parameters, share: 1, blocklist, scales, tables };
}
