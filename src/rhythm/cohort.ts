import type { Reading } from './features.js';
import { type Profile, TYPICAL_SPREAD } from './profile.js';
import { clamp, squash } from './statistics.js';
import { MISSING, toLog } from './timings.js';
import type { CohortSummary, Timings } from './types.js';

/** Fewer entries say too little about how others type the text. */
export const MIN_COHORT = 10;
export const MAX_COHORT = 200;
export const COHORT_INPUTS = 10;

/** Sums up other people's entries by quantiles, which a minority of fakes barely moves. Genes start neutral. */
export function summariseCohort(cohort: readonly Timings[]): CohortSummary {
  const columns = cohort[0]!.map((_, j) => {
    const known = cohort.map((timings) => timings[j]!).filter((ms) => ms !== MISSING);
    if (known.length < MIN_COHORT / 2) return { centre: 0, spread: 0 };
    const sorted = Uint16Array.from(known).sort();
    const at = (share: number): number => toLog(sorted[Math.round(share * (sorted.length - 1))]!);
    // 60% of a normal distribution lies within 1.68 standard deviations.
    const spread = clamp((at(0.8) - at(0.2)) / 1.68, TYPICAL_SPREAD[j % 2]!, 4 * TYPICAL_SPREAD[j % 2]!);
    return { centre: Math.round(1000 * at(0.5)), spread: Math.round(1000 * spread) };
  });
  return {
    centre: columns.map(({ centre }) => centre),
    spread: columns.map(({ spread }) => spread),
    genes: columns.map(() => 0),
  };
}

/** Fills `inputs` with a row for each timing: how the try lies between the owner and the cohort. */
export function compareWithCohort(
  { columns }: Profile,
  cohort: CohortSummary,
  { known, logs, deviations }: Reading,
  evidence: Float64Array,
  inputs: Float64Array,
): void {
  inputs.fill(0, 0, columns.length * COHORT_INPUTS);
  for (let kind = 0; kind < 2; kind++) {
    let count = 0;
    let tryTempo = 0;
    let ownerTempo = 0;
    for (let j = kind; j < columns.length; j += 2) {
      if (!known[j] || !cohort.spread[j]) continue;
      count++;
      tryTempo += logs[j]! - cohort.centre[j]! / 1000;
      ownerTempo += columns[j]!.centre - cohort.centre[j]! / 1000;
    }
    for (let j = kind; j < columns.length; j += 2) {
      if (!known[j] || !cohort.spread[j]) continue;
      const { centre, spread } = columns[j]!;
      const width = cohort.spread[j]! / 1000;
      const tryOffset = logs[j]! - cohort.centre[j]! / 1000;
      const ownerOffset = centre - cohort.centre[j]! / 1000;
      // A habit is what is left of an offset once the overall tempo is taken out.
      const tryHabit = squash((tryOffset - tryTempo / count) / width);
      const ownerHabit = squash((ownerOffset - ownerTempo / count) / width);
      let at = j * COHORT_INPUTS;
      inputs[at++] = 1;
      inputs[at++] = evidence[j]!;
      inputs[at++] = Math.abs(deviations[j]!);
      inputs[at++] = Math.abs(squash(tryOffset / width));
      inputs[at++] = Math.abs(squash(ownerOffset / width));
      inputs[at++] = Math.abs(tryHabit);
      inputs[at++] = Math.abs(ownerHabit);
      inputs[at++] = Math.abs(tryHabit - ownerHabit);
      inputs[at++] = squash(tryHabit * ownerHabit);
      inputs[at++] = (width - spread) / (width + spread);
    }
  }
}

/** How much one timing's row of inputs speaks for the try being a stranger's. */
export function doubtOf(weights: Float64Array, inputs: Float64Array, j: number): number {
  let sum = 0;
  for (let i = 0; i < COHORT_INPUTS; i++) sum += weights[(j % 2) * COHORT_INPUTS + i]! * inputs[j * COHORT_INPUTS + i]!;
  return sum;
}
