import { type Evolution, evolve } from './genetic.js';
import { sourceOf } from './model.js';
import type { Pace } from './pace.js';
import type { Random } from './random.js';
import { createScorer, express, GENE_STEP, readDoubt, readMatch, type Scorer, type Terms } from './scorer.js';
import { softplus } from './statistics.js';
import type { CohortSummary, Timings } from './types.js';
import { averageHabit, drawEntry, drawStranger, timingsAt } from './typists.js';

/** The owner's entries are scored in this many groups, each by a profile that was fitted without it. */
const FOLDS = 4;
const MOST_OWN = 40;
const STRANGERS = 32;
const MOST_RIVALS = 48;
/** The speeds at which the average typist is forged, on the log scale. */
const FORGED_SPEEDS = [0, -0.15, 0.15];
/** Scores are divided by this in the fitness, so that tries far from the threshold still count. */
const SOFTNESS = 4.5;
/** What straying from neutral costs a gene. With so few entries a free GA learns their accidents. */
const RESTRAINT = 0.03;
const COHORT_RESTRAINT = 0.005;

/** What one evolution works from. */
export interface Breeding {
  scorer: Scorer;
  entries: readonly Timings[];
  generations: number;
  random: Random;
  pace: Pace;
}

function copyOf({ neutral, perGene }: Terms): Terms {
  return { neutral, perGene: perGene.slice() };
}

async function readAll<Row>(
  scorer: Scorer,
  tries: readonly Timings[],
  pace: Pace,
  read: (scorer: Scorer, timings: Timings) => Row,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const timings of tries) {
    rows.push(read(scorer, timings));
    await pace();
  }
  return rows;
}

/** Reads the newest entries as the tries of an owner, each against a profile that has not seen it. */
async function readOwn<Row>(
  { scorer, entries, pace }: Breeding,
  read: (scorer: Scorer, timings: Timings) => Row,
): Promise<Row[]> {
  if (entries.length === 1) return [read(scorer, entries[0]!)];
  const rows: Row[] = [];
  for (let fold = 0; fold < Math.min(FOLDS, entries.length); fold++) {
    const isHeldOut = (i: number): boolean => i % FOLDS === fold && i >= entries.length - MOST_OWN;
    const others = createScorer(
      scorer.model,
      entries.filter((_, i) => !isHeldOut(i)),
      scorer.profile.device,
    );
    await pace();
    rows.push(
      ...(await readAll(
        others,
        entries.filter((_, i) => isHeldOut(i)),
        pace,
        read,
      )),
    );
  }
  return rows;
}

/** Fitness is high when the owner's tries score above the threshold and the others' below, with genes near neutral. */
function fitnessOf<Row>(
  own: Row[],
  others: Row[],
  restraint: number,
  score: (row: Row, genes: Int8Array) => number,
): (genes: Int8Array) => number {
  return (genes: Int8Array): number => {
    let loss = 0;
    for (const row of own) loss += softplus(-score(row, genes) / SOFTNESS) / own.length;
    for (const row of others) loss += softplus(score(row, genes) / SOFTNESS) / others.length;
    let squares = 0;
    for (let i = 0; i < genes.length; i++) squares += genes[i]! * genes[i]!;
    return -loss - restraint * squares * GENE_STEP ** 2;
  };
}

/** Evolves a weight and an interval for each timing, against modelled strangers and forgeries of the average typist. */
export async function evolveAgainstCrowd(breeding: Breeding): Promise<Evolution> {
  const { scorer, random, pace } = breeding;
  const { model, profile } = scorer;
  const population = model.populations[profile.device];
  const distance = model.distances[sourceOf(profile)];
  const average = averageHabit(population, profile);
  const impostors = [
    ...FORGED_SPEEDS.map((slower) => timingsAt(average, slower)),
    ...Array.from({ length: STRANGERS }, () =>
      drawEntry(population, drawStranger(population, profile, distance, random), random),
    ),
  ];
  const read = (by: Scorer, timings: Timings): Terms => copyOf(readMatch(by, timings, false));
  const own = await readOwn(breeding, read);
  const others = await readAll(scorer, impostors, pace, read);
  return evolve(2 * profile.columns.length, fitnessOf(own, others, RESTRAINT, express), breeding);
}

/** Evolves how much each timing's likeness to the cohort counts, against the cohort's members that match best. */
export async function evolveAgainstCohort(
  breeding: Breeding,
  genes: readonly number[],
  summary: CohortSummary,
  cohort: readonly Timings[],
): Promise<Evolution> {
  const read = (by: Scorer, timings: Timings): { match: number; doubt: Terms } => ({
    match: express(readMatch(by, timings, false), genes),
    doubt: copyOf(readDoubt(by, summary)),
  });
  const own = await readOwn(breeding, read);
  const members = await readAll(breeding.scorer, cohort, breeding.pace, read);
  const rivals = members.sort((a, b) => b.match - a.match).slice(0, MOST_RIVALS);
  const rate = fitnessOf(
    own,
    rivals,
    COHORT_RESTRAINT,
    ({ match, doubt }, weights) => match - softplus(express(doubt, weights)),
  );
  return evolve(summary.genes.length, rate, breeding);
}
