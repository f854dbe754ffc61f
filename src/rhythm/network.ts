import { ENTRY_INPUTS, OWNER_INPUTS, type OwnerView, type Reading, TIMING_INPUTS } from './features.js';
import { softplus, squash } from './statistics.js';
import { MAX_TIMINGS } from './timings.js';
import type { Browser } from './types.js';

/** Hidden units in each network. A multiple of 4, for `addProduct`. */
export const UNITS = 32;
/** Each network has an output for each of these, in this order. */
export const BROWSERS: readonly Browser[] = ['known', 'new'];
/** The doubt network sees the whole try, and then each browser's evidence from holds and from gaps. */
const DOUBT_INPUTS = ENTRY_INPUTS + 2 * BROWSERS.length;
/** Evidence is divided by this on its way into the doubt network, to match the other inputs. */
export const EVIDENCE_UNIT = 3;
const MOST_EVIDENCE = 4;
const LESS_BY_DISTANCE = 1.7;

/** The most that a timing may speak for the owner. One that is far from their centre can only speak against them. */
export function evidenceLimit(deviation: number): number {
  return MOST_EVIDENCE - LESS_BY_DISTANCE * Math.abs(deviation);
}

/** One hidden layer that turns a timing into evidence for the owner. Matrices have a row for each unit or output. */
export interface TimingNetwork {
  owner: Float64Array;
  entry: Float64Array;
  timing: Float64Array;
  output: Float64Array;
}

export interface Networks {
  /** For holds and for gaps. */
  timings: TimingNetwork[];
  /** One hidden layer that weighs the try as a whole. It can only take points off. */
  doubt: { hidden: Float64Array; output: Float64Array };
}

/** Networks of the right shape, with each matrix made by `create`. */
export function createNetworks(create: (size: number) => Float64Array): Networks {
  return {
    timings: [0, 1].map(() => ({
      owner: create(UNITS * OWNER_INPUTS),
      entry: create(UNITS * ENTRY_INPUTS),
      timing: create(UNITS * TIMING_INPUTS),
      output: create(BROWSERS.length * UNITS),
    })),
    doubt: { hidden: create(UNITS * DOUBT_INPUTS), output: create(BROWSERS.length * UNITS) },
  };
}

/** Every matrix, in the order in which `createNetworks` makes them. */
export function matricesOf({ timings, doubt }: Networks): Float64Array[] {
  return [...timings, doubt].flatMap((network) => Object.values(network));
}

/** What the networks made of a try. Lists of two are in the order of `BROWSERS`. */
export interface Activity {
  units: Float64Array;
  evidence: Float64Array[];
  doubtInputs: Float64Array;
  doubtUnits: Float64Array;
  doubts: number[];
  /** The evidence less the doubt. */
  scores: number[];
}

export function blankActivity(): Activity {
  return {
    units: new Float64Array(MAX_TIMINGS * UNITS),
    evidence: BROWSERS.map(() => new Float64Array(MAX_TIMINGS)),
    doubtInputs: new Float64Array(DOUBT_INPUTS),
    doubtUnits: new Float64Array(UNITS),
    doubts: [0, 0],
    scores: [0, 0],
  };
}

/**
 * Adds the product of `matrix` and a row of `inputs` to the same row of `units`. Taking four units at once makes all of
 * `verify` about 15% quicker.
 */
function addProduct(matrix: Float64Array, inputs: Float64Array, row: number, units: Float64Array): void {
  const width = (matrix.length / UNITS) | 0;
  for (let unit = 0; unit < UNITS; unit += 4) {
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let i = 0, at = unit * width; i < width; i++, at++) {
      const input = inputs[row * width + i]!;
      a += matrix[at]! * input;
      b += matrix[at + width]! * input;
      c += matrix[at + 2 * width]! * input;
      d += matrix[at + 3 * width]! * input;
    }
    const to = row * UNITS + unit;
    units[to]! += a;
    units[to + 1]! += b;
    units[to + 2]! += c;
    units[to + 3]! += d;
  }
}

/** `max(0, value)`, without a branch that cannot be predicted. */
function rectify(value: number): number {
  return (value + Math.abs(value)) / 2;
}

function outputOf(matrix: Float64Array, output: number, units: Float64Array, row: number): number {
  let sum = 0;
  for (let unit = 0; unit < UNITS; unit++) sum += matrix[output * UNITS + unit]! * units[row * UNITS + unit]!;
  return sum;
}

/** The owner's part of each hidden unit, which is the same for every try. */
export function primeUnits({ timings }: Networks, { ownerInputs, profile }: OwnerView): Float64Array {
  const units = new Float64Array(profile.columns.length * UNITS);
  for (let j = 0; j < profile.columns.length; j++) addProduct(timings[j % 2]!.owner, ownerInputs, j, units);
  return units;
}

const entryUnits = new Float64Array(UNITS);

/** Fills `activity` for a try. The evidence is summed and multiplied by `scale`; a timing that is not known has none. */
export function runNetworks(
  { timings, doubt }: Networks,
  primed: Float64Array,
  scale: number,
  reading: Reading,
  activity: Activity,
): void {
  const { units, evidence, doubtInputs, doubtUnits, doubts, scores } = activity;
  units.set(primed);
  doubtInputs.set(reading.entryInputs);
  scores.fill(0);
  for (let kind = 0; kind < 2; kind++) {
    const network = timings[kind]!;
    addProduct(network.entry, reading.entryInputs, 0, entryUnits.fill(0));
    const sums = [0, 0];
    for (let j = kind; j * UNITS < primed.length; j += 2) {
      if (!reading.known[j]) {
        for (const each of evidence) each[j] = 0;
        continue;
      }
      addProduct(network.timing, reading.timingInputs, j, units);
      for (let unit = 0; unit < UNITS; unit++) {
        units[j * UNITS + unit] = rectify(units[j * UNITS + unit]! + entryUnits[unit]!);
      }
      for (let b = 0; b < BROWSERS.length; b++) {
        evidence[b]![j] = Math.min(outputOf(network.output, b, units, j), evidenceLimit(reading.deviations[j]!));
        sums[b]! += evidence[b]![j]! * scale;
      }
    }
    for (let b = 0; b < BROWSERS.length; b++) {
      doubtInputs[ENTRY_INPUTS + 2 * b + kind] = squash(sums[b]! / EVIDENCE_UNIT);
      scores[b]! += sums[b]!;
    }
  }
  addProduct(doubt.hidden, doubtInputs, 0, doubtUnits.fill(0));
  for (let unit = 0; unit < UNITS; unit++) doubtUnits[unit] = rectify(doubtUnits[unit]!);
  for (let b = 0; b < BROWSERS.length; b++) {
    doubts[b] = softplus(outputOf(doubt.output, b, doubtUnits, 0));
    scores[b]! -= doubts[b]!;
  }
}
