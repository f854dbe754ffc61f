import { mean } from '../../rhythm/statistics.js';
import type { Sample } from '../../rhythm/types.js';
import type { Matcher } from './matcher.js';

const REMEMBERED = 40;

interface ManhattanTemplate {
  vectors: number[][];
  means: number[];
  deviations: number[];
}

/** Holds, gaps, and times from release to press. NaN where a timing is missing. */
function vectorOf({ hold, gap }: Sample): number[] {
  const flights = gap.map((ms, i) => (ms === null || hold[i] === null ? null : ms - hold[i]!));
  return [...hold, ...gap, ...flights].map((ms) => ms ?? Number.NaN);
}

function templateOf(vectors: number[][]): ManhattanTemplate {
  const columns = vectors[0]!.map((_, j) => vectors.map((vector) => vector[j]!).filter(Number.isFinite));
  const means = columns.map(mean);
  const deviations = columns.map((column, j) => Math.max(0.001, mean(column.map((ms) => Math.abs(ms - means[j]!)))));
  return { vectors, means, deviations };
}

/** Scaled Manhattan distance, the best of the 14 detectors that Killourhy and Maxion compared (DSN 2009). */
export const scaledManhattan: Matcher<ManhattanTemplate> = {
  enrol: (samples) => templateOf(samples.map(vectorOf)),
  learn: ({ vectors }, samples) => templateOf([...vectors, ...samples.map(vectorOf)].slice(-REMEMBERED)),
  score({ means, deviations }, samples) {
    const distances = samples
      .flatMap((sample) => vectorOf(sample).map((ms, j) => Math.abs(ms - means[j]!) / deviations[j]!))
      .filter(Number.isFinite);
    return distances.length ? -mean(distances) : -Number.MAX_VALUE;
  },
};
