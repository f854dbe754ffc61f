import type { DataSet } from '../../src/evaluate/rhythm/recordings.js';
import { fitProfile, type Profile } from '../../src/rhythm/profile.js';
import { below, pick, type Random } from '../../src/rhythm/random.js';
import { mean } from '../../src/rhythm/statistics.js';
import { GAP, HOLD, lengthOf, timingsOf } from '../../src/rhythm/timings.js';
import type { Device, Sample } from '../../src/rhythm/types.js';
import type { KindPopulation, Population } from '../../src/rhythm/typists.js';

const PAIRS = 4000;
const RUN = 8;

/** An owner and a stranger who type the same text, each by a run of their entries. */
interface Pair {
  owner: Profile;
  stranger: Profile;
}

function drawRun(samples: Sample[], device: Device, random: Random): Profile {
  const from = below(Math.max(1, samples.length - RUN + 1), random);
  const entries = samples.slice(from, from + RUN).map((sample) => timingsOf(sample, lengthOf(sample)));
  return fitProfile(entries, device);
}

function rootMeanSquare(values: number[]): number {
  return Math.sqrt(mean(values.map((value) => value * value)));
}

/** Least squares through the origin. */
function regress(xs: number[], ys: number[]): { slope: number; spread: number } {
  const slope = mean(xs.map((x, i) => x * ys[i]!)) / rootMeanSquare(xs) ** 2;
  return { slope, spread: rootMeanSquare(xs.map((x, i) => ys[i]! - slope * x)) };
}

function fitKind(pairs: Pair[], kind: number): KindPopulation {
  const columnsOf = ({ columns }: Profile): Profile['columns'] => columns.filter((_, j) => j % 2 === kind);
  const patternOf = (profile: Profile): number[] =>
    columnsOf(profile).map(({ centre }) => centre - profile.kinds[kind]!.level);
  const temposOf = (profile: Profile): number[] =>
    Array.from({ length: profile.entryCount }, (_, i) =>
      mean(columnsOf(profile).map(({ values, centre }) => (values[i] ?? centre) - centre)),
    );

  const level = mean(pairs.map(({ stranger }) => stranger.kinds[kind]!.level));
  const ownerLevels = pairs.map(({ owner }) => owner.kinds[kind]!.level - level);
  const ownerPatterns = pairs.flatMap(({ owner }) => patternOf(owner));
  const levels = regress(
    ownerLevels,
    pairs.map(({ stranger }) => stranger.kinds[kind]!.level - level),
  );
  const patterns = regress(
    ownerPatterns,
    pairs.flatMap(({ stranger }) => patternOf(stranger)),
  );
  const spread = mean(pairs.map(({ owner }) => owner.kinds[kind]!.usualSpread));
  // Part of an entry's mean deviation is only its timings' own noise.
  const chance = mean(pairs.map(({ owner }) => spread ** 2 / owner.kinds[kind]!.count));
  const tempoNoise = Math.sqrt(
    Math.max(0, rootMeanSquare(pairs.flatMap(({ owner }) => temposOf(owner))) ** 2 - chance),
  );
  return {
    level,
    levelSpread: rootMeanSquare(ownerLevels),
    relief: rootMeanSquare(ownerPatterns),
    noise: Math.sqrt(Math.max(0, spread ** 2 - tempoNoise ** 2)),
    tempoNoise,
    sharedLevel: levels.slope,
    strangerLevelSpread: levels.spread,
    sharedPattern: patterns.slope,
    strangerPatternSpread: patterns.spread,
  };
}

/** How the people of these data sets differ from each other and from entry to entry. Each set counts the same. */
export function fitPopulation(sets: readonly DataSet[], random: Random): Population {
  const pairs = Array.from({ length: PAIRS }, (): Pair => {
    const { accounts, device } = pick(sets, random);
    const { own, others } = pick(accounts, random);
    return { owner: drawRun(own, device, random), stranger: drawRun(pick(others, random), device, random) };
  });
  return [fitKind(pairs, HOLD), fitKind(pairs, GAP)];
}
