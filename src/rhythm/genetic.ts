import type { Pace } from './pace.js';
import { below, type Random } from './random.js';
import { clamp } from './statistics.js';

export const GENERATIONS = 60;
const POPULATION = 16;
/** The furthest that one mutation moves a gene. */
const MUTATION_REACH = 32;
const MUTATION_RATE = 0.05;
const FIRST_GENE_SHARE = 0.2;
const TOURNAMENT = 3;
const GENE_LIMIT = 127;

export interface Evolution {
  /** The best individual of the last generation. */
  genes: number[];
  /** The best fitness of each generation, from generation 0. */
  fitness: number[];
}

interface Individual {
  genes: Int8Array;
  fitness: number;
}

/** From `-reach` to `reach`, most often near 0. */
function nudge(reach: number, random: Random): number {
  return Math.round(reach * (random() - random()));
}

/** Two-point crossover, so that the genes of neighbouring keys stay together, then mutation. */
function breed(mother: Int8Array, father: Int8Array, random: Random): Int8Array {
  const child = mother.slice();
  const from = below(child.length, random);
  const count = below(child.length, random);
  for (let i = from; i < from + count; i++) child[i % child.length] = father[i % child.length]!;
  const mutate = (at: number): void => {
    child[at] = clamp(child[at]! + nudge(MUTATION_REACH, random), -GENE_LIMIT, GENE_LIMIT);
  };
  // The first gene bears on the whole entry, so it is tried more often, and by itself.
  if (random() < FIRST_GENE_SHARE) mutate(0);
  else for (let left = Math.ceil(MUTATION_RATE * child.length); left > 0; left--) mutate(below(child.length, random));
  return child;
}

/** Evolves `size` genes toward a higher `rate`. All start neutral and the best always survives, so none ends below that. */
export async function evolve(
  size: number,
  rate: (genes: Int8Array) => number,
  { generations, random, pace }: { generations: number; random: Random; pace: Pace },
): Promise<Evolution> {
  let population: Individual[] = [];
  const select = (): Int8Array => {
    let rank = POPULATION - 1;
    for (let i = 0; i < TOURNAMENT; i++) rank = Math.min(rank, below(POPULATION, random));
    return population[rank]!.genes;
  };
  const neutral = new Int8Array(size);
  const fitness: number[] = [];
  for (let generation = 0; generation <= generations; generation++) {
    const next = population.slice(0, 1);
    while (next.length < POPULATION) {
      const genes = generation ? breed(select(), select(), random) : neutral;
      next.push({ genes, fitness: rate(genes) });
    }
    population = next.sort((a, b) => b.fitness - a.fitness);
    fitness.push(population[0]!.fitness);
    await pace();
  }
  return { genes: [...population[0]!.genes], fitness };
}
