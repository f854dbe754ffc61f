import { ENTRY_INPUTS, OWNER_INPUTS, type Reading, SPARE_ROWS, TIMING_INPUTS } from './features.js';
import { MAX_TIMINGS } from './timings.js';

/** Hidden units. An even number, since `addProducts` works on two at a time. */
export const UNITS = 24;
const MOST_EVIDENCE = 4;
const LESS_BY_DISTANCE = 1.7;

/** The most that a timing may speak for the owner. One that is far from their centre can only speak against them. */
export function evidenceLimit(deviation: number): number {
  return MOST_EVIDENCE - LESS_BY_DISTANCE * Math.abs(deviation);
}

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
  return { units: new Float64Array((MAX_TIMINGS + SPARE_ROWS) * UNITS), evidence: new Float64Array(MAX_TIMINGS) };
}

/**
 * Adds the product of `matrix` and each row of `inputs` that is of this kind to the same row of `units`.
 * It takes four rows and two units at a time, which needs half the reads of the plain loops.
 */
function addProducts(
  matrix: Float64Array,
  inputs: Float64Array,
  kind: number,
  rows: number,
  units: Float64Array,
): void {
  const width = (matrix.length / UNITS) | 0;
  for (let row = kind; row < rows; row += 8) {
    for (let unit = 0; unit < UNITS; unit += 2) {
      let a0 = 0;
      let a1 = 0;
      let a2 = 0;
      let a3 = 0;
      let b0 = 0;
      let b1 = 0;
      let b2 = 0;
      let b3 = 0;
      for (let at = unit * width, end = at + width, from = row * width; at < end; at++, from++) {
        const a = matrix[at]!;
        const b = matrix[at + width]!;
        const x0 = inputs[from]!;
        const x1 = inputs[from + 2 * width]!;
        const x2 = inputs[from + 4 * width]!;
        const x3 = inputs[from + 6 * width]!;
        a0 += a * x0;
        a1 += a * x1;
        a2 += a * x2;
        a3 += a * x3;
        b0 += b * x0;
        b1 += b * x1;
        b2 += b * x2;
        b3 += b * x3;
      }
      const to = row * UNITS + unit;
      units[to]! += a0;
      units[to + 1]! += b0;
      units[to + 2 * UNITS]! += a1;
      units[to + 2 * UNITS + 1]! += b1;
      units[to + 4 * UNITS]! += a2;
      units[to + 4 * UNITS + 1]! += b2;
      units[to + 6 * UNITS]! += a3;
      units[to + 6 * UNITS + 1]! += b3;
    }
  }
}

/** The owner's part of each hidden unit, which is the same for every try. `networks` are for holds and for gaps. */
export function primeUnits(networks: readonly Network[], ownerInputs: Float64Array): Float64Array {
  const size = ownerInputs.length / OWNER_INPUTS - SPARE_ROWS;
  const units = new Float64Array((size + SPARE_ROWS) * UNITS);
  for (const [kind, { owner }] of networks.entries()) addProducts(owner, ownerInputs, kind, size, units);
  return units;
}

const entryUnits = new Float64Array((2 + SPARE_ROWS) * UNITS);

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
  const size = primed.length / UNITS - SPARE_ROWS;
  for (let kind = 0; kind < 2; kind++) {
    addProducts(networks[kind]!.entry, reading.entryInputs, kind, 2, entryUnits);
    addProducts(networks[kind]!.timing, reading.timingInputs, kind, size, units);
  }
  for (let j = 0; j < size; j++) {
    evidence[j] = 0;
    if (!reading.known[j]) continue;
    const { output } = networks[j % 2]!;
    let sum = output[UNITS]!;
    for (let unit = 0; unit < UNITS; unit++) {
      const input = units[j * UNITS + unit]! + entryUnits[(j % 2) * UNITS + unit]!;
      // max(0, input), without a branch that cannot be predicted.
      const active = (input + Math.abs(input)) / 2;
      units[j * UNITS + unit] = active;
      sum += output[unit]! * active;
    }
    evidence[j] = Math.min(sum, evidenceLimit(reading.deviations[j]!));
  }
}
