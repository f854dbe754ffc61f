import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { createMeter, type Meter } from '../../meter/meter.js';
import { KIND, type Kind, type Model } from '../../meter/model/model.js';
import { fold } from '../../meter/text.js';
import { scoreGuesses } from '../../meter/verdict.js';

export interface Estimate {
  /** From 0 to 10. */
  readonly score: number;
  readonly guessesLog10: number;
  /** Its verdict, for a password that is long enough. */
  readonly acceptable: boolean;
}

export interface Estimator {
  readonly name: string;
  estimate(password: string): Estimate;
}

function wrapMeter(name: string, meter: Meter): Estimator {
  return { name, estimate: (password) => meter.check(password) };
}

function fromGuesses(guessesLog10: number, acceptable: boolean): Estimate {
  return { score: scoreGuesses(guessesLog10), guessesLog10, acceptable };
}

/** Entropy in bits by appendix A of NIST SP 800-63-2, with its bonuses for composition and a dictionary check. */
export function estimateNistBits(password: string, isInDictionary: boolean): number {
  const length = [...password].length;
  const count = (from: number, to: number): number => Math.max(0, Math.min(length, to) - from + 1);
  const base = 4 * count(1, 1) + 2 * count(2, 8) + 1.5 * count(9, 20) + count(21, Infinity);
  const composition = /\p{Lu}/u.test(password) && /\P{L}/u.test(password) ? 6 : 0;
  // The dictionary bonus is 6 bits up to 8 characters, and falls to none at 20.
  const dictionary = isInDictionary ? 0 : Math.max(0, Math.min(6, (20 - length) / 2));
  return base + composition + dictionary;
}

function createNist(isListed: (folded: string) => boolean): Estimator {
  const estimate = (password: string): Estimate => {
    const bits = estimateNistBits(password, isListed(fold(password)));
    return fromGuesses(bits * Math.log10(2), bits >= 30);
  };
  return { name: 'NIST SP 800-63-2', estimate };
}

/** @zxcvbn-ts/core 4 with its common and English lists, if the current project has them. */
export function findZxcvbn(): Estimator | undefined {
  const require = createRequire(resolve('package.json'));
  try {
    const [core, common, en] = ['core', 'language-common', 'language-en'].map((name) => require(`@zxcvbn-ts/${name}`));
    if (!core.ZxcvbnFactory) return undefined;
    const dictionary = { ...common.dictionary, ...en.dictionary };
    const zxcvbn = new core.ZxcvbnFactory({
      dictionary,
      graphs: common.adjacencyGraphs,
      translations: en.translations,
    });
    const estimate = (password: string): Estimate => {
      const result = zxcvbn.check(password);
      return fromGuesses(result.guessesLog10, result.score >= 3);
    };
    return { name: 'zxcvbn-ts', estimate };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}

export function listEstimators(model: Model, isListed: (folded: string) => boolean): Estimator[] {
  const zxcvbn = findZxcvbn();
  return [
    wrapMeter('keygait', createMeter(model)),
    wrapMeter('keygait, paper preset', createMeter(model, { preset: 'paper' })),
    createNist(isListed),
    ...(zxcvbn ? [zxcvbn] : []),
  ];
}

const PATTERNS: Record<string, Kind[]> = {
  words: [KIND.word, KIND.password],
  names: [KIND.name],
  phrases: [KIND.phrase],
  sentences: [KIND.sentence],
  repeats: [KIND.repeat],
  sequences: [KIND.sequence],
  walks: [KIND.walk],
  dates: [KIND.date],
  disguises: [KIND.disguise],
};

/** The default meter with one module left out at a time. */
export function listAblations(model: Model): Estimator[] {
  const wholes = (['adaptive', 'hierarchical', 'rank', 'split', 'recipes'] as const).map((module) =>
    wrapMeter(`without ${module}`, createMeter(model, {}, { module })),
  );
  const patterns = Object.entries(PATTERNS).map(([name, kinds]) =>
    wrapMeter(`without ${name}`, createMeter(model, {}, { kinds })),
  );
  return [...wholes, ...patterns];
}
