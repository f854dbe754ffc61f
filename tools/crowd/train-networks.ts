import {
  blankReading,
  describeTry,
  ENTRY_INPUTS,
  type OwnerView,
  type Reading,
  viewOwner,
} from '../../src/rhythm/features.js';
import {
  type Activity,
  BROWSERS,
  blankActivity,
  createNetworks,
  EVIDENCE_UNIT,
  evidenceLimit,
  matricesOf,
  type Networks,
  primeUnits,
  runNetworks,
  UNITS,
} from '../../src/rhythm/network.js';
import { fitProfile } from '../../src/rhythm/profile.js';
import { normal, type Random } from '../../src/rhythm/random.js';
import { MAX_TRIES } from '../../src/rhythm/timings.js';
import type { Timings } from '../../src/rhythm/types.js';
import type { Attempt, Episode } from './episodes.js';
import { bestRunningMean, lossSlopes } from './loss.js';
import { createOptimiser } from './optimiser.js';
import { createSparring, type Sparring } from './sparring.js';

const EPISODES_A_STEP = 20;
const PEAK_RATE = 0.007;
const WEIGHT_DECAY = 0.04;
/** Most tries are plainly right already. Leaving their tiny slopes out saves most of the backward work. */
const LEAST_SLOPE = 0.01;
/** The share of episodes in which a script also searches for odd timings. */
const SPARRING_SHARE = 0.5;

interface Pass {
  reading: Reading;
  activity: Activity;
}

/** The networks, and the slopes of the loss that have been added up for their weights. */
interface Training {
  networks: Networks;
  slopes: Networks;
}

/** For each attempt of an episode, one for each try. */
const passes: Pass[][] = [];
const unitSlopes = new Float64Array(UNITS);
const entryUnitSlopes = new Float64Array(UNITS);

/** Adds to a matrix's slopes those that follow from its units' slopes and a row of its inputs. */
function addInputSlopes(matrix: Float64Array, ofUnits: Float64Array, inputs: Float64Array, row: number): void {
  const width = (matrix.length / UNITS) | 0;
  for (let unit = 0; unit < UNITS; unit++) {
    const slope = ofUnits[unit]!;
    if (slope === 0) continue;
    for (let i = 0; i < width; i++) matrix[unit * width + i]! += slope * inputs[row * width + i]!;
  }
}

/** Takes the outputs' slopes back through an output matrix, into its own slopes and `unitSlopes`. */
function backThroughOutput(
  matrix: Float64Array,
  slopes: Float64Array,
  units: Float64Array,
  row: number,
  ofOutputs: number[],
): void {
  for (let unit = 0; unit < UNITS; unit++) {
    const active = units[row * UNITS + unit]!;
    unitSlopes[unit] = 0;
    for (let b = 0; active > 0 && b < ofOutputs.length; b++) {
      slopes[b * UNITS + unit]! += ofOutputs[b]! * active;
      unitSlopes[unit]! += ofOutputs[b]! * matrix[b * UNITS + unit]!;
    }
  }
}

/** Back-propagates through the doubt network. Gives the slopes of each kind's summed evidence, for each browser. */
function backThroughDoubt({ networks, slopes }: Training, activity: Activity, ofScores: number[]): number[][] {
  const { doubts, doubtUnits, doubtInputs } = activity;
  // The slope of softplus, from its value.
  const ofOutputs = ofScores.map((slope, b) => -slope * (1 - Math.exp(-doubts[b]!)));
  backThroughOutput(networks.doubt.output, slopes.doubt.output, doubtUnits, 0, ofOutputs);
  addInputSlopes(slopes.doubt.hidden, unitSlopes, doubtInputs, 0);
  return [0, 1].map((kind) =>
    ofScores.map((slope, b) => {
      const input = ENTRY_INPUTS + 2 * b + kind;
      let sum = 0;
      for (let unit = 0; unit < UNITS; unit++) {
        sum += unitSlopes[unit]! * networks.doubt.hidden[unit * doubtInputs.length + input]!;
      }
      // The slope of squash, from its value.
      return slope + (sum * (1 - Math.abs(doubtInputs[input]!) / 5) ** 2) / EVIDENCE_UNIT;
    }),
  );
}

function backPropagate(training: Training, view: OwnerView, { reading, activity }: Pass, ofScores: number[]): void {
  const scale = 1 / Math.sqrt(view.profile.used);
  for (const [kind, ofSums] of backThroughDoubt(training, activity, ofScores).entries()) {
    const [network, slopes] = [training.networks.timings[kind]!, training.slopes.timings[kind]!];
    entryUnitSlopes.fill(0);
    for (let j = kind; j < view.profile.columns.length; j += 2) {
      if (!reading.known[j]) continue;
      const limit = evidenceLimit(reading.deviations[j]!);
      const ofEvidence = ofSums.map((slope, b) => (activity.evidence[b]![j] === limit ? 0 : slope * scale));
      backThroughOutput(network.output, slopes.output, activity.units, j, ofEvidence);
      addInputSlopes(slopes.owner, unitSlopes, view.ownerInputs, j);
      addInputSlopes(slopes.timing, unitSlopes, reading.timingInputs, j);
      for (let unit = 0; unit < UNITS; unit++) entryUnitSlopes[unit]! += unitSlopes[unit]!;
    }
    addInputSlopes(slopes.entry, entryUnitSlopes, reading.entryInputs, 0);
  }
}

function study(training: Training, { entries, device, typical, attempts }: Episode, spar?: Sparring): void {
  const profile = fitProfile(entries, device);
  if (!profile.used) return;
  const view = viewOwner(profile, typical);
  const primed = primeUnits(training.networks, view);
  /** For each browser, the score of each try. */
  const scoreAll = (tries: Timings[], slot: number): number[][] => {
    passes[slot] ??= Array.from({ length: MAX_TRIES }, () => ({ reading: blankReading(), activity: blankActivity() }));
    const own = passes[slot];
    for (const [i, timings] of tries.entries()) {
      const { reading, activity } = own[i]!;
      describeTry(view, timings, own[i - 1]?.reading, reading);
      runNetworks(training.networks, primed, 1 / Math.sqrt(profile.used), reading, activity);
    }
    return BROWSERS.map((_, b) => tries.map((_, i) => own[i]!.activity.scores[b]!));
  };
  const forgery = attempts.find(({ by }) => by === 'script')!.tries;
  const tricked = spar?.(forgery, (tries) => bestRunningMean(scoreAll(tries, 0)[BROWSERS.indexOf('new')]!).score);
  const tricks: Attempt[] = tricked ? [{ tries: tricked, by: 'trick', weight: 1 }] : [];
  const all = [...attempts, ...tricks];
  const scores = all.map(({ tries }, slot) => scoreAll(tries, slot));
  const slopes = BROWSERS.map((browser, b) =>
    lossSlopes(
      all.map(({ by, weight }, slot) => ({ by, weight, scores: scores[slot]![b]! })),
      browser,
    ),
  );
  for (const [slot, { tries }] of all.entries()) {
    for (let i = 0; i < tries.length; i++) {
      const ofScores = slopes.map((ofAttempts) => ofAttempts[slot]![i]!);
      if (ofScores.some((slope) => Math.abs(slope) >= LEAST_SLOPE))
        backPropagate(training, view, passes[slot]![i]!, ofScores);
    }
  }
}

/** Trains networks to tell owners from strangers and scripts, from random weights or from a copy of `start`. */
export function trainNetworks(
  nextEpisode: () => Episode,
  episodes: number,
  random: Random,
  start?: Networks,
): Networks {
  const networks = start
    ? structuredClone(start)
    : createNetworks((size) => Float64Array.from({ length: size }, () => 0.08 * normal(random)));
  const slopes = createNetworks((size) => new Float64Array(size));
  const learnables = matricesOf(networks).map((values, i) => ({ values, slopes: matricesOf(slopes)[i]! }));
  const step = createOptimiser(learnables, PEAK_RATE, WEIGHT_DECAY);
  const spar = createSparring(random);
  for (let done = 1; done <= episodes; done++) {
    study({ networks, slopes }, nextEpisode(), random() < SPARRING_SHARE ? spar : undefined);
    if (done % EPISODES_A_STEP === 0) step(done / episodes);
  }
  return networks;
}
