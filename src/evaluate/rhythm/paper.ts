// The method of Luman, "Dynamic Keystroke Analysis via Genetic Algorithms", kept for comparison.
import { KeygaitError } from '../../errors.js';
import { below, type Random, seeded } from '../../rhythm/random.js';
import { mean } from '../../rhythm/statistics.js';
import { lengthOf, MISSING, timingsOf } from '../../rhythm/timings.js';
import type { Sample, Timings } from '../../rhythm/types.js';
import type { Matcher } from './matcher.js';

export const PAPER_GENERATIONS = 2000;
const POPULATION = 50;
const CROSSOVER_RATE = 0.6;
const MUTATION_RATE = 0.001;
/** An interval and a weight are each 10 bits for a value from 0 to 5. A timing's two share one word. */
const BITS = 10;
const LEVELS = 2 ** BITS;
const WORD_BITS = 2 * BITS;
const PER_LEVEL = 5 / (LEVELS - 1);
/** Each of the owner's entries counts this many times, and is set against as many entries of other people. */
const OWNER_COUNT = 5;
const STATIC_SHARE = 0.6;

interface Norms {
  means: number[];
  deviations: number[];
}

export interface PaperTemplate extends Norms {
  words: Int32Array;
}

function read(sample: Sample): Timings {
  return timingsOf(sample, lengthOf(sample));
}

function normsOf(entries: Timings[]): Norms {
  const columns = entries[0]!.map((_, j) => entries.map((timings) => timings[j]!).filter((ms) => ms !== MISSING));
  const means = columns.map(mean);
  const deviations = columns.map((column, j) => {
    const squares = column.reduce((sum, ms) => sum + (ms - means[j]!) ** 2, 0);
    return Math.max(1, Math.sqrt(squares / Math.max(1, column.length - 1)));
  });
  return { means, deviations };
}

/** Each timing's distance from the owner's mean, in standard deviations. A missing one is outside every interval. */
function distancesOf({ means, deviations }: Norms, timings: Timings): number[] {
  return timings.map((ms, j) =>
    ms === MISSING || Number.isNaN(means[j]) ? Number.MAX_VALUE : Math.abs(ms - means[j]!) / deviations[j]!,
  );
}

/** For each timing and interval, how many entries it judges rightly. Fitness is then a look-up for each timing. */
function tabulate(own: number[][], others: number[][]): Int32Array {
  const table = new Int32Array(own[0]!.length * LEVELS);
  const count = (entries: number[][], inside: number, outside: number): void => {
    for (const distances of entries) {
      for (const [j, distance] of distances.entries()) {
        const firstInside = Math.min(LEVELS, Math.ceil(distance / PER_LEVEL));
        table[j * LEVELS]! += outside;
        if (firstInside < LEVELS) table[j * LEVELS + firstInside]! += inside - outside;
      }
    }
  };
  count(own, OWNER_COUNT, 0);
  count(others, 0, 1);
  for (let at = 0; at < table.length; at++) if (at % LEVELS) table[at]! += table[at - 1]!;
  return table;
}

/** The constant in the divisor is one unit of weight for each timing. Without it all weights but one go to zero. */
function fitnessOf(table: Int32Array, words: Int32Array): number {
  let earned = 0;
  let weights = 0;
  for (let j = 0; j < words.length; j++) {
    const weight = words[j]! & (LEVELS - 1);
    earned += weight * table[j * LEVELS + (words[j]! >> BITS)]!;
    weights += weight;
  }
  return earned / (weights + words.length / PER_LEVEL);
}

/** Swaps all bits from a random one on. */
function crossOver(first: Int32Array, second: Int32Array, random: Random): void {
  const cut = below(first.length * WORD_BITS, random);
  let mask = (1 << (WORD_BITS - (cut % WORD_BITS))) - 1;
  for (let j = Math.floor(cut / WORD_BITS); j < first.length; j++, mask = -1) {
    const difference = (first[j]! ^ second[j]!) & mask;
    first[j]! ^= difference;
    second[j]! ^= difference;
  }
}

/** Draws the distance to each next flipped bit, which is the same as asking of every bit and far quicker. */
function mutate(population: Int32Array[], random: Random): void {
  const bits = population[0]!.length * WORD_BITS;
  const skip = (): number => Math.floor(Math.log(1 - random()) / Math.log(1 - MUTATION_RATE));
  for (let at = skip(); at < POPULATION * bits; at += 1 + skip()) {
    const bit = at % bits;
    population[(at - bit) / bits]![Math.floor(bit / WORD_BITS)]! ^= 1 << (bit % WORD_BITS);
  }
}

/** Roulette-wheel selection, on the running totals of fitness. */
function spin(totals: Float64Array, random: Random): number {
  const target = random() * totals[POPULATION - 1]!;
  // Fitnesses are close together, so the even guess is at most a step or two off.
  let at = Math.floor((target / totals[POPULATION - 1]!) * POPULATION) || 0;
  while (at > 0 && totals[at - 1]! > target) at--;
  while (at < POPULATION - 1 && totals[at]! <= target) at++;
  return at;
}

function evolveWords(table: Int32Array, generations: number, random: Random): Int32Array {
  const size = table.length / LEVELS;
  const create = (): Int32Array[] =>
    Array.from({ length: POPULATION }, () => new Int32Array(size).map(() => below(2 ** WORD_BITS, random)));
  let population = create();
  let spare = create();
  let best = { words: population[0]!, fitness: -1 };
  const totals = new Float64Array(POPULATION);
  for (let generation = 0; generation <= generations; generation++) {
    for (let i = 0; i < POPULATION; i++) {
      const fitness = fitnessOf(table, population[i]!);
      totals[i] = fitness + (i ? totals[i - 1]! : 0);
      if (fitness > best.fitness) best = { words: population[i]!.slice(), fitness };
    }
    for (const child of spare) child.set(population[spin(totals, random)]!);
    for (let i = 0; i < POPULATION; i += 2) if (random() < CROSSOVER_RATE) crossOver(spare[i]!, spare[i + 1]!, random);
    mutate(spare, random);
    [population, spare] = [spare, population];
  }
  return best.words;
}

/** The paper's GA template. It does not learn, and it needs a cohort. A score is the share of weight that is inside. */
export function createPaperMatcher(generations: number): Matcher<PaperTemplate> {
  return {
    enrol(samples, { cohort = [], seed = 0 }) {
      if (!cohort.length) throw new KeygaitError('invalid_option', "The paper's method needs other people's entries.");
      const own = samples.map(read);
      const norms = normsOf(own);
      const count = Math.min(cohort.length, OWNER_COUNT * own.length);
      const others = Array.from({ length: count }, (_, i) => read(cohort[Math.floor((i * cohort.length) / count)]!));
      const distances = (entries: Timings[]): number[][] => entries.map((timings) => distancesOf(norms, timings));
      return { ...norms, words: evolveWords(tabulate(distances(own), distances(others)), generations, seeded(seed)) };
    },
    learn: (template) => template,
    score(template, samples) {
      const weights = Array.from(template.words, (word) => word & (LEVELS - 1));
      const inside = (distance: number, j: number): number =>
        distance <= (template.words[j]! >> BITS) * PER_LEVEL ? weights[j]! : 0;
      return mean(samples.flatMap((sample) => distancesOf(template, read(sample)).map(inside))) / mean(weights);
    },
  };
}

/** The paper's static rule. A score is minus the narrowest fixed interval that holds 60% of the timings. */
export const staticRule: Matcher<Norms> = {
  enrol: (samples) => normsOf(samples.map(read)),
  learn: (norms) => norms,
  score(norms, samples) {
    const distances = samples.flatMap((sample) => distancesOf(norms, read(sample))).sort((a, b) => a - b);
    return -distances[Math.ceil(STATIC_SHARE * distances.length) - 1]!;
  },
};
