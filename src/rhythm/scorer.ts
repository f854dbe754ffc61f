import { COHORT_INPUTS, compareWithCohort, doubtOf } from './cohort.js';
import { blankReading, describeOwner, describeTry } from './features.js';
import { type CrowdModel, offsetOf } from './model.js';
import { blankActivity, primeUnits, weighTimings } from './network.js';
import { fitProfile, type Profile } from './profile.js';
import { softplus } from './statistics.js';
import { MAX_TIMINGS } from './timings.js';
import type { CohortSummary, Device, Template, Timings } from './types.js';

/** A gene is a whole number from -127 to 127, and this is what one step of it is worth. */
export const GENE_STEP: number = 1 / 128;
/** The evidence that a missing timing costs: more than a stranger gains by leaving a timing out. */
const MISSING_COST = 4;
/** The same right after another missing one, as a correction leaves them. */
const MISSING_RUN_COST = 2;
/** The owner's mean squashed distance from the centre. A wider interval gains beyond it and loses within it. */
const USUAL_DISTANCE = 0.7;

/** All that is worked out once for a set of entries, so that a try costs little. */
export interface Scorer {
  model: CrowdModel;
  profile: Profile;
  primed: Float64Array;
}

/** A try's score under neutral genes, and how much each gene adds to it. The GA needs nothing else of a try. */
export interface Terms {
  neutral: number;
  perGene: Float64Array;
}

/** The evolved part of a template. */
export type Genome = Pick<Template, 'genes' | 'cohort'>;

export function createScorer(model: CrowdModel, entries: readonly Timings[], device: Device): Scorer {
  const profile = fitProfile(entries, device);
  return { model, profile, primed: primeUnits(model.networks, describeOwner(profile)) };
}

export function express({ neutral, perGene }: Terms, genes: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < genes.length; i++) sum += genes[i]! * perGene[i]!;
  return neutral + sum * GENE_STEP;
}

const reading = blankReading();
const activity = blankActivity();
const cohortInputs = new Float64Array(MAX_TIMINGS * COHORT_INPUTS);
const match: Terms = { neutral: 0, perGene: new Float64Array(2 * MAX_TIMINGS) };
const doubt: Terms = { neutral: 0, perGene: new Float64Array(MAX_TIMINGS) };

/**
 * How well a try matches the owner. `follows` says that the try last read was the one before it in the same sign-in.
 * The result is overwritten by the next call.
 */
export function readMatch({ model, profile, primed }: Scorer, timings: Timings, follows: boolean): Terms {
  describeTry(profile, timings, follows ? reading : undefined, reading);
  weighTimings(model.networks, primed, reading, activity);
  const { columns } = profile;
  const scale = 1 / Math.sqrt(Math.max(profile.used, 1));
  let sum = 0;
  for (let j = 0; j < columns.length; j++) {
    // Return is often pressed before the last key is let go, so the last hold may be missing for free.
    const missed = reading.known[j] || j === columns.length - 1 ? 0 : columns[j]!.presence;
    const extendsRun = j > 0 && !reading.known[j - 1] && columns[j - 1]!.presence > 0;
    sum += activity.evidence[j]! - missed * (extendsRun ? MISSING_RUN_COST : MISSING_COST);
    match.perGene[2 * j] = activity.evidence[j]! * scale;
    match.perGene[2 * j + 1] = reading.known[j] ? (Math.abs(reading.deviations[j]!) - USUAL_DISTANCE) * scale : 0;
  }
  match.neutral = sum * scale - offsetOf(model, profile);
  return match;
}

/** The cohort's inputs for the try that was last read. The result is overwritten by the next call. */
export function readCohortInputs({ profile }: Scorer, cohort: CohortSummary): Float64Array {
  compareWithCohort(profile, cohort, reading, activity.evidence, cohortInputs);
  return cohortInputs;
}

/** How much the try that was last read is like the cohort. The result is overwritten by the next call. */
export function readDoubt(scorer: Scorer, cohort: CohortSummary): Terms {
  const { cohortWeights } = scorer.model;
  const inputs = readCohortInputs(scorer, cohort);
  const scale = 1 / Math.sqrt(Math.max(scorer.profile.used, 1));
  doubt.neutral = cohortWeights.at(-1)!;
  for (let j = 0; j < scorer.profile.columns.length; j++) {
    doubt.perGene[j] = doubtOf(cohortWeights, inputs, j) * scale;
    doubt.neutral += doubt.perGene[j]!;
  }
  return doubt;
}

/**
 * The score of one try. Doubt is only ever taken off, so no cohort, however it was faked, lets in a try that the
 * template would refuse without it.
 */
export function scoreTry(scorer: Scorer, { genes, cohort }: Genome, timings: Timings, follows: boolean): number {
  const score = express(readMatch(scorer, timings, follows), genes);
  return cohort ? score - softplus(express(readDoubt(scorer, cohort), cohort.genes)) : score;
}
