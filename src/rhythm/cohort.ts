import { TYPICAL_SPREAD } from './profile.js';
import { clamp } from './statistics.js';
import { MISSING, toLog } from './timings.js';
import type { CohortSummary, Timings } from './types.js';

/** Fewer entries say too little about how others type the text. */
export const MIN_COHORT = 10;
export const MAX_COHORT = 200;

/** Sums up other people's entries by quantiles, which a minority of fakes barely moves. */
export function summariseCohort(cohort: readonly Timings[]): Omit<CohortSummary, 'genes'> {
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
  };
}
