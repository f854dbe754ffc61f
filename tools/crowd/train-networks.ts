import { blankReading, describeOwner, describeTry, type Reading } from '../../src/rhythm/features.js';
import {
  type Activity,
  blankActivity,
  evidenceLimit,
  NETWORK_SIZES,
  type Network,
  primeUnits,
  UNITS,
  weighTimings,
} from '../../src/rhythm/network.js';
import { fitProfile } from '../../src/rhythm/profile.js';
import { normal, type Random } from '../../src/rhythm/random.js';
import type { Timings } from '../../src/rhythm/types.js';
import type { Attempt, Episode } from './episodes.js';
import { bestRunningMean, lossSlopes } from './loss.js';
import { createOptimiser } from './optimiser.js';
import { createSparring, type Sparring } from './sparring.js';

const EPISODES_A_STEP = 20;
const PEAK_RATE = 0.008;
const WEIGHT_DECAY = 0.03;
/** Most tries are plainly right already. Leaving their tiny slopes out saves most of the backward work. */
const LEAST_SLOPE = 0.002;
const TRICK_WEIGHT = 0.3;
const PARTS = Object.keys(NETWORK_SIZES) as (keyof Network)[];

function createNetworks(fill: () => number): Network[] {
  const part = (name: keyof Network): Float64Array => Float64Array.from({ length: NETWORK_SIZES[name] }, fill);
  return [0, 1].map(() => ({
    owner: part('owner'),
    entry: part('entry'),
    timing: part('timing'),
    output: part('output'),
  }));
}

function addScaled(matrix: Float64Array, unit: number, inputs: Float64Array, row: number, scale: number): void {
  const width = (matrix.length / UNITS) | 0;
  for (let i = 0; i < width; i++) matrix[unit * width + i]! += scale * inputs[row * width + i]!;
}

interface Pass {
  reading: Reading;
  activity: Activity;
}

/** Back-propagates the slope of one timing's evidence. */
function addSlopes(
  network: Network,
  slopes: Network,
  ownerInputs: Float64Array,
  pass: Pass,
  j: number,
  slope: number,
): void {
  slopes.output[UNITS]! += slope;
  for (let unit = 0; unit < UNITS; unit++) {
    const active = pass.activity.units[j * UNITS + unit]!;
    if (active === 0) continue;
    const unitSlope = slope * network.output[unit]!;
    slopes.output[unit]! += slope * active;
    addScaled(slopes.owner, unit, ownerInputs, j, unitSlope);
    addScaled(slopes.entry, unit, pass.reading.entryInputs, j % 2, unitSlope);
    addScaled(slopes.timing, unit, pass.reading.timingInputs, j, unitSlope);
  }
}

const passes: Pass[] = [0, 1, 2].map(() => ({ reading: blankReading(), activity: blankActivity() }));

function study({ entries, device, attempts }: Episode, networks: Network[], slopes: Network[], spar: Sparring): void {
  const profile = fitProfile(entries, device);
  if (!profile.used) return;
  const ownerInputs = describeOwner(profile);
  const primed = primeUnits(networks, ownerInputs);
  const size = profile.columns.length;
  const scale = 1 / Math.sqrt(profile.used);
  const scoreAll = (tries: Timings[]): number[] =>
    tries.map((timings, i) => {
      const { reading, activity } = passes[i]!;
      describeTry(profile, timings, passes[i - 1]?.reading, reading);
      weighTimings(networks, primed, reading, activity);
      let sum = 0;
      for (let j = 0; j < size; j++) sum += activity.evidence[j]!;
      return sum * scale;
    });
  const forgery = attempts.find(({ by }) => by === 'script')!.tries;
  const tricked = spar(forgery, (tries) => bestRunningMean(scoreAll(tries)).score);
  for (const attempt of [...attempts, { tries: tricked, by: 'script', weight: TRICK_WEIGHT } satisfies Attempt]) {
    for (const [i, slope] of lossSlopes(scoreAll(attempt.tries), attempt).entries()) {
      if (Math.abs(slope) < LEAST_SLOPE) continue;
      const { reading, activity } = passes[i]!;
      for (let j = 0; j < size; j++) {
        if (!reading.known[j] || activity.evidence[j] === evidenceLimit(reading.deviations[j]!)) continue;
        addSlopes(networks[j % 2]!, slopes[j % 2]!, ownerInputs, passes[i]!, j, slope * scale);
      }
    }
  }
}

/** Trains the networks for holds and for gaps to tell owners from strangers and scripts. */
export function trainNetworks(nextEpisode: () => Episode, episodes: number, random: Random): Network[] {
  const networks = createNetworks(() => 0.1 * normal(random));
  const slopes = createNetworks(() => 0);
  const learnables = networks.flatMap((network, kind) =>
    PARTS.map((part) => ({ values: network[part], slopes: slopes[kind]![part] })),
  );
  const step = createOptimiser(learnables, PEAK_RATE, WEIGHT_DECAY);
  const spar = createSparring(random);
  for (let done = 1; done <= episodes; done++) {
    study(nextEpisode(), networks, slopes, spar);
    if (done % EPISODES_A_STEP === 0) step(done / episodes);
  }
  return networks;
}
