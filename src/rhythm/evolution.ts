import { type Evolution, evolve } from './genetic.js';
import type { CrowdModel } from './model.js';
import type { Pace } from './pace.js';
import { fitProfile, type Profile } from './profile.js';
import type { Random } from './random.js';
import {
  applyGenes,
  createScorer,
  GENE_STEP,
  geneCount,
  readTry,
  type Scorer,
  type Terms,
  withoutIntervals,
} from './scorer.js';
import { softplus } from './statistics.js';
import type { Timings } from './types.js';
import type { TypicalTimings } from './typical.js';
import { averageHabit, drawEntry, drawStranger, timingsAt } from './typists.js';

/** The owner's entries are scored in this many groups, each by a profile that was fitted without it. */
const FOLDS = 4;
const MOST_OWN = 40;
const RIVALS = 32;
/** Rivals stand at this share of the way from the owner to a stranger, since only near ones teach anything. */
const RIVAL_DISTANCE = 0.7;
/** The speeds at which the average typist is forged, on the log scale. */
const FORGED_SPEEDS = [0, -0.15, 0.15];
const MOST_COHORT_RIVALS = 48;
/** Where a new browser's threshold lies, about, among scores that are not yet calibrated. */
const AIM = 2;
/** Scores are divided by this in the fitness, so that tries far from the threshold still count. */
const SOFTNESS = 3;
/** What straying from neutral costs a timing's gene, and the margin. A free GA learns the accidents of a few entries. */
const RESTRAINT = 0.25;
const MARGIN_RESTRAINT = 1.4;

/** What one evolution works from. */
export interface Breeding {
  model: CrowdModel;
  profile: Profile;
  entries: readonly Timings[];
  /** Never estimated from the text. Genes are stored, and any that depended on a password could be used to guess it. */
  typical: TypicalTimings;
  generations: number;
  random: Random;
  pace: Pace;
}

/** Keeps of a try's terms what the GA needs. */
type Keep = (terms: Terms) => Terms;

async function readAll(scorer: Scorer, tries: readonly Timings[], keep: Keep, pace: Pace): Promise<Terms[]> {
  const rows: Terms[] = [];
  for (const timings of tries) {
    rows.push(keep(readTry(scorer, timings, 'new', false)));
    await pace();
  }
  return rows;
}

/** Reads the newest entries as the tries of an owner, each against a profile that has not seen it. */
async function readOwn({ model, profile, typical, entries, pace }: Breeding, keep: Keep): Promise<Terms[]> {
  const rows: Terms[] = [];
  for (let fold = 0; fold < Math.min(FOLDS, entries.length); fold++) {
    const isHeldOut = (_: Timings, i: number): boolean => i % FOLDS === fold && i >= entries.length - MOST_OWN;
    const rest = entries.filter((timings, i) => !isHeldOut(timings, i));
    const scorer = createScorer(model, rest.length ? fitProfile(rest, profile.device) : profile, typical);
    await pace();
    rows.push(...(await readAll(scorer, entries.filter(isHeldOut), keep, pace)));
  }
  return rows;
}

/** Fitness is high when the owner's tries score above the threshold and the others' below, with genes near neutral. */
function fitnessOf(own: Terms[], others: Terms[]): (genes: Int8Array) => number {
  return (genes: Int8Array): number => {
    let loss = 0;
    for (const row of own) loss += softplus((AIM - applyGenes(row, genes)) / SOFTNESS) / own.length;
    for (const row of others) loss += softplus((applyGenes(row, genes) - AIM) / SOFTNESS) / others.length;
    let squares = 0;
    for (let i = 1; i < genes.length; i++) squares += genes[i]! * genes[i]!;
    return -loss - (RESTRAINT * squares + MARGIN_RESTRAINT * genes[0]! ** 2) * GENE_STEP ** 2;
  };
}

/** Evolves against modelled rivals who type the same text, and against forgeries of its average typist. */
export async function evolveAgainstCrowd(breeding: Breeding): Promise<Evolution> {
  const { model, profile, typical, random, pace } = breeding;
  const population = model.populations[profile.device];
  const average = averageHabit(population, profile);
  const impostors = [
    ...FORGED_SPEEDS.map((slower) => timingsAt(average, slower)),
    ...Array.from({ length: RIVALS }, () =>
      drawEntry(population, drawStranger(population, profile, RIVAL_DISTANCE, random), random),
    ),
  ];
  const keep: Keep = ({ neutral, perGene }) => ({ neutral, perGene: perGene.slice() });
  const own = await readOwn(breeding, keep);
  const others = await readAll(createScorer(model, profile, typical), impostors, keep, pace);
  return evolve(geneCount(profile.columns.length), fitnessOf(own, others), breeding);
}

/** Evolves the genes of the score among a cohort, against the members that match best. */
export async function evolveAgainstCohort(
  breeding: Breeding,
  genes: readonly number[],
  cohort: readonly Timings[],
): Promise<Evolution> {
  const { model, profile, typical, pace } = breeding;
  const keep: Keep = (terms) => withoutIntervals(terms, genes);
  const own = await readOwn(breeding, keep);
  const members = await readAll(createScorer(model, profile, typical), cohort, keep, pace);
  const rivals = members.sort((a, b) => b.neutral - a.neutral).slice(0, MOST_COHORT_RIVALS);
  return evolve(1 + profile.columns.length, fitnessOf(own, rivals), breeding);
}
