import { type Column, flightOf, type Profile, TYPICAL_LEVEL, TYPICAL_SPREAD } from './profile.js';
import { clamp, squash } from './statistics.js';
import { GAP, HOLD, MAX_TIMINGS, MISSING, toLog } from './timings.js';
import type { Timings } from './types.js';

/** Inputs that depend on the owner alone, for each timing. */
export const OWNER_INPUTS = 10;
/** Inputs that describe a whole try, for each kind of timing. */
export const ENTRY_INPUTS = 8;
/** Inputs that describe one timing of a try. */
export const TIMING_INPUTS = 16;
/** Unused rows at the end of each table of inputs, so that the network can always take four rows of a kind. */
export const SPARE_ROWS = 6;

/** A try as the network sees it. Readings are filled again and again, since allocating one costs more than scoring. */
export interface Reading {
  /** 1 for each timing that both the profile and the try have. */
  known: Uint8Array;
  knownCount: number;
  logs: Float64Array;
  /** Squashed distance from the owner's centre, in spreads. 0 if unknown. */
  deviations: Float64Array;
  /** How many tries on the same template came before, and the mean of their deviations. */
  earlierCount: number;
  earlierDeviations: Float64Array;
  entryInputs: Float64Array;
  timingInputs: Float64Array;
}

export function blankReading(): Reading {
  return {
    known: new Uint8Array(MAX_TIMINGS),
    knownCount: 0,
    logs: new Float64Array(MAX_TIMINGS),
    deviations: new Float64Array(MAX_TIMINGS),
    earlierCount: 0,
    earlierDeviations: new Float64Array(MAX_TIMINGS),
    entryInputs: new Float64Array((2 + SPARE_ROWS) * ENTRY_INPUTS),
    timingInputs: new Float64Array((MAX_TIMINGS + SPARE_ROWS) * TIMING_INPUTS),
  };
}

export function describeOwner({ columns, kinds, device, entryCount, used }: Profile): Float64Array {
  const inputs = new Float64Array((columns.length + SPARE_ROWS) * OWNER_INPUTS);
  for (const [j, { presence, centre, spread }] of columns.entries()) {
    if (!presence) continue;
    const { level, relief, usualSpread } = kinds[j % 2]!;
    const typical = TYPICAL_SPREAD[j % 2]!;
    const ofTiming = [
      1,
      squash((centre - level) / typical),
      Math.log(spread / typical),
      Math.log(usualSpread / typical),
      squash((level - TYPICAL_LEVEL[j % 2]!) / typical),
      Math.log(relief / typical + 0.1),
      3 / Math.sqrt(Math.max(entryCount, 3)),
      3 / Math.sqrt(Math.max(used, 3)),
      device === 'touch' ? 1 : 0,
      kinds[HOLD]!.count ? 0 : 1,
    ];
    inputs.set(ofTiming, j * OWNER_INPUTS);
  }
  return inputs;
}

/** How a try's holds, or its gaps, lie as a whole. */
interface Tendency {
  level: number;
  /** How much slower than the owner, on the log scale. */
  tempo: number;
  meanDeviation: number;
  meanDistance: number;
  /** Negative when the owner's slow and quick keys are evened out, as they are in an average. */
  contrast: number;
  /** Log of the try's relief over the owner's. */
  relief: number;
}

function tendencyOf({ columns, kinds }: Profile, { known, logs, deviations }: Reading, kind: number): Tendency {
  let count = 0;
  let level = 0;
  let tempo = 0;
  let sum = 0;
  let distance = 0;
  for (let j = kind; j < columns.length; j += 2) {
    if (!known[j]) continue;
    const { centre, spread } = columns[j]!;
    count++;
    level += logs[j]!;
    tempo += clamp(logs[j]! - centre, -2 * spread, 2 * spread);
    sum += deviations[j]!;
    distance += Math.abs(deviations[j]!) - 0.7;
  }
  const share = 1 / Math.max(count, 1);
  let product = 0;
  let squares = 1;
  let relief = 0;
  for (let j = kind; j < columns.length; j += 2) {
    if (!known[j]) continue;
    const pattern = (columns[j]!.centre - kinds[kind]!.level) / columns[j]!.spread;
    product += pattern * (deviations[j]! - sum * share);
    squares += pattern * pattern;
    relief += Math.abs(logs[j]! - level * share);
  }
  return {
    level: level * share,
    tempo: tempo * share,
    meanDeviation: sum * share,
    meanDistance: distance * share,
    contrast: product / Math.sqrt(squares * (count + 1)),
    relief: count ? Math.log((relief * share + 0.02) / (kinds[kind]!.relief + 0.02)) : 0,
  };
}

/** How thickly the owner's own values lie around this one. It sees skew and second habits, which a spread cannot. */
function densityAt(log: number, { values, weights, spread }: Column): number {
  const scale = 1 / spread;
  let density = 0.01;
  for (let i = 0; i < values.length; i++) {
    const distance = (log - values[i]!) * scale;
    const falloff = 1 + distance * distance;
    density += weights[i]! / (falloff * falloff);
  }
  return Math.log(density);
}

function flightDeviation({ flights }: Profile, timings: Timings, key: number): number {
  if (key >= flights.length || !flights[key]!.presence) return 0;
  const deviation = (flightOf(timings, key) - flights[key]!.centre) / flights[key]!.spread;
  return Number.isNaN(deviation) ? 0 : squash(deviation);
}

function describeTiming(profile: Profile, timings: Timings, j: number, tendency: Tendency, reading: Reading): void {
  const { deviations, earlierCount, timingInputs: inputs } = reading;
  const size = profile.columns.length;
  const column = profile.columns[j]!;
  const typical = TYPICAL_SPREAD[j % 2]!;
  const log = reading.logs[j]!;
  const deviation = deviations[j]!;
  const earlier = reading.earlierDeviations[j]!;
  let unexplained = 0;
  for (let other = 0; other < size; other++) unexplained += profile.innovation[j * size + other]! * deviations[other]!;

  let at = j * TIMING_INPUTS;
  inputs[at++] = deviation;
  inputs[at++] = Math.abs(deviation);
  inputs[at++] = squash((log - column.centre) / typical);
  inputs[at++] = Math.abs(squash((log - column.recentCentre) / column.spread));
  inputs[at++] = Math.abs(squash((log - column.centre - tendency.tempo) / column.spread));
  inputs[at++] = Math.abs(unexplained);
  inputs[at++] = densityAt(log, column);
  inputs[at++] = squash((log - TYPICAL_LEVEL[j % 2]!) / (2 * typical));
  inputs[at++] = squash((log - tendency.level) / typical);
  inputs[at++] = j >= 2 ? deviations[j - 2]! : 0;
  inputs[at++] = j >= 1 ? deviations[j - 1]! : 0;
  inputs[at++] = j + 1 < size ? deviations[j + 1]! : 0;
  inputs[at++] = j + 2 < size ? deviations[j + 2]! : 0;
  inputs[at++] = flightDeviation(profile, timings, j >> 1);
  // An owner's slips differ from try to try, while a stranger is off in the same way each time.
  inputs[at++] = earlier;
  inputs[at++] = Math.abs(deviation + earlier * earlierCount) / (earlierCount + 1) - Math.abs(deviation);
}

/** Fills `reading` for a try. `previous` is the reading of the try before on the same template; it may be `reading`. */
export function describeTry(profile: Profile, timings: Timings, previous: Reading | undefined, reading: Reading): void {
  const { columns } = profile;
  const earlierCount = previous ? previous.earlierCount + 1 : 0;
  reading.earlierCount = earlierCount;
  reading.knownCount = 0;
  for (let j = 0; j < columns.length; j++) {
    const { presence, centre, spread } = columns[j]!;
    const known = presence > 0 && timings[j] !== MISSING;
    reading.earlierDeviations[j] = previous
      ? (previous.earlierDeviations[j]! * (earlierCount - 1) + previous.deviations[j]!) / earlierCount
      : 0;
    reading.known[j] = known ? 1 : 0;
    reading.knownCount += known ? 1 : 0;
    reading.logs[j] = known ? toLog(timings[j]!) : 0;
    reading.deviations[j] = known ? squash((reading.logs[j]! - centre) / spread) : 0;
  }
  const holds = tendencyOf(profile, reading, HOLD);
  const gaps = tendencyOf(profile, reading, GAP);
  for (let kind = HOLD; kind <= GAP; kind++) {
    const own = kind === HOLD ? holds : gaps;
    const inputs = reading.entryInputs;
    let at = kind * ENTRY_INPUTS;
    inputs[at++] = holds.meanDeviation;
    inputs[at++] = gaps.meanDeviation;
    inputs[at++] = holds.meanDistance;
    inputs[at++] = gaps.meanDistance;
    inputs[at++] = holds.contrast;
    inputs[at++] = gaps.contrast;
    inputs[at++] = own.relief;
    inputs[at++] = Math.min(earlierCount, 2) / 2;
    for (let j = kind; j < columns.length; j += 2) {
      if (reading.known[j]) describeTiming(profile, timings, j, own, reading);
    }
  }
}
