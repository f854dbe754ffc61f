import type { Pace } from './pace.js';
import { below, type Random } from './random.js';
import { clamp } from './statistics.js';

export const GENERATIONS = 60;
const POPULATION = 16;
/** The furthest that one mutation moves a gene. */
const MUTATION_REACH = 32;
const MUTATION_RATE = 0.08;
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
  for (let mutations = Math.ceil(MUTATION_RATE * child.length); mutations > 0; mutations--) {
    const at = below(child.length, random);
    child[at] = clamp(child[at]! + nudge(MUTATION_REACH, random), -GENE_LIMIT, GENE_LIMIT);
  }
  return child;
}

/** Evolves `size` genes from a random start toward a higher `rate`. The best individual always survives. */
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
  const fitness: number[] = [];
  for (let generation = 0; generation <= generations; generation++) {
    const next = population.slice(0, 1);
    while (next.length < POPULATION) {
      const genes = generation
        ? breed(select(), select(), random)
        : new Int8Array(size).map(() => nudge(GENE_LIMIT, random));
      next.push({ genes, fitness: rate(genes) });
    }
    population = next.sort((a, b) => b.fitness - a.fitness);
    fitness.push(population[0]!.fitness);
    await pace();
  }
  return { genes: [...population[0]!.genes], fitness };
}
