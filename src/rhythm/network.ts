import { ENTRY_INPUTS, OWNER_INPUTS, type Reading, TIMING_INPUTS } from './features.js';
import { MAX_TIMINGS } from './timings.js';

/** Hidden units. A multiple of 4, which `addProduct` works on at a time. */
export const UNITS = 24;
/** No timing speaks for the owner by more than this, whatever it is made to look like. */
export const MOST_EVIDENCE = 4;

/** One hidden layer that turns the inputs of a timing into evidence for the owner. Matrices have a row for each unit. */
export interface Network {
  owner: Float64Array;
  entry: Float64Array;
  timing: Float64Array;
  output: Float64Array;
}

export const NETWORK_SIZES: Readonly<Record<keyof Network, number>> = {
  owner: UNITS * OWNER_INPUTS,
  entry: UNITS * ENTRY_INPUTS,
  timing: UNITS * TIMING_INPUTS,
  // The last is a bias.
  output: UNITS + 1,
};

/** What the networks made of a try: the hidden units and the evidence of each timing. */
export interface Activity {
  units: Float64Array;
  evidence: Float64Array;
}

export function blankActivity(): Activity {
  return { units: new Float64Array(MAX_TIMINGS * UNITS), evidence: new Float64Array(MAX_TIMINGS) };
}

/** Adds the product of `matrix` and row `row` of `inputs` to the same row of `units`. */
function addProduct(matrix: Float64Array, inputs: Float64Array, row: number, units: Float64Array): void {
  const width = (matrix.length / UNITS) | 0;
  for (let unit = 0; unit < UNITS; unit += 4) {
    // Four sums at once read each input once and keep the processor's adders busy.
    let first = 0;
    let second = 0;
    let third = 0;
    let fourth = 0;
    for (let i = 0, at = unit * width; i < width; i++, at++) {
      const input = inputs[row * width + i]!;
      first += matrix[at]! * input;
      second += matrix[at + width]! * input;
      third += matrix[at + 2 * width]! * input;
      fourth += matrix[at + 3 * width]! * input;
    }
    const to = row * UNITS + unit;
    units[to]! += first;
    units[to + 1]! += second;
    units[to + 2]! += third;
    units[to + 3]! += fourth;
  }
}

/** The owner's part of each hidden unit, which is the same for every try. `networks` are for holds and for gaps. */
export function primeUnits(networks: readonly Network[], ownerInputs: Float64Array): Float64Array {
  const size = ownerInputs.length / OWNER_INPUTS;
  const units = new Float64Array(size * UNITS);
  for (let j = 0; j < size; j++) addProduct(networks[j % 2]!.owner, ownerInputs, j, units);
  return units;
}

const entryUnits = new Float64Array(2 * UNITS);

/** Fills `activity` for a try. A timing that is not known has no evidence. */
export function weighTimings(
  networks: readonly Network[],
  primed: Float64Array,
  reading: Reading,
  activity: Activity,
): void {
  const { units, evidence } = activity;
  units.set(primed);
  entryUnits.fill(0);
  for (let kind = 0; kind < 2; kind++) addProduct(networks[kind]!.entry, reading.entryInputs, kind, entryUnits);
  for (let j = 0; j * UNITS < primed.length; j++) {
    evidence[j] = 0;
    if (!reading.known[j]) continue;
    const { timing, output } = networks[j % 2]!;
    addProduct(timing, reading.timingInputs, j, units);
    let sum = output[UNITS]!;
    for (let unit = 0; unit < UNITS; unit++) {
      const input = units[j * UNITS + unit]! + entryUnits[(j % 2) * UNITS + unit]!;
      // max(0, input), without a branch that cannot be predicted.
      const active = (input + Math.abs(input)) / 2;
      units[j * UNITS + unit] = active;
      sum += output[unit]! * active;
    }
    evidence[j] = Math.min(sum, MOST_EVIDENCE);
  }
}
