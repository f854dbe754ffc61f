import { type Column, flightOf, type Profile, TYPICAL_LEVEL, TYPICAL_SPREAD } from './profile.js';
import { clamp, mean, squash } from './statistics.js';
import { GAP, HOLD, MAX_TIMINGS, MISSING, toLog } from './timings.js';
import type { Timings } from './types.js';
import { type TypicalTimings, UNCERTAINTY } from './typical.js';

/** Inputs for each timing that depend on the owner alone. */
export const OWNER_INPUTS = 11;
/** Inputs that describe the template as a whole, and then those that describe a whole try. */
const TEMPLATE_INPUTS = 18;
export const ENTRY_INPUTS: number = TEMPLATE_INPUTS + 19;
/** Inputs that describe one timing of a try. */
export const TIMING_INPUTS = 21;

/** An owner beside the typical typist of their text. */
export interface OwnerView {
  profile: Profile;
  typical: TypicalTimings;
  /** For each timing, how much slower than is typical the owner is, beyond their overall speed. */
  quirks: number[];
  /** The mean size of the quirks, for holds and for gaps. */
  quirkSizes: number[];
  ownerInputs: Float64Array;
  templateInputs: number[];
}

/** A try as the networks see it. Readings are filled again and again, since allocating one costs more than scoring. */
export interface Reading {
  /** 1 for each timing that both the profile and the try have. */
  known: Uint8Array;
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
    logs: new Float64Array(MAX_TIMINGS),
    deviations: new Float64Array(MAX_TIMINGS),
    earlierCount: 0,
    earlierDeviations: new Float64Array(MAX_TIMINGS),
    entryInputs: new Float64Array(ENTRY_INPUTS),
    timingInputs: new Float64Array(MAX_TIMINGS * TIMING_INPUTS),
  };
}

export function viewOwner(profile: Profile, typical: TypicalTimings): OwnerView {
  const { columns, flights, kinds, device, entryCount, used } = profile;
  const meanOfKind = (kind: number, value: (j: number) => number): number => {
    let sum = 0;
    for (let j = kind; j < columns.length; j += 2) if (columns[j]!.presence) sum += value(j);
    return sum / Math.max(kinds[kind]!.count, 1);
  };
  const slowness = [HOLD, GAP].map((kind) => meanOfKind(kind, (j) => columns[j]!.centre - typical.centre[j]!));
  const quirks = columns.map(({ presence, centre }, j) =>
    presence ? centre - typical.centre[j]! - slowness[j % 2]! : 0,
  );
  const quirkSizes = [HOLD, GAP].map((kind) => meanOfKind(kind, (j) => Math.abs(quirks[j]!)));
  const uncertainty = (j: number): number => typical.uncertainty[j]! / UNCERTAINTY.unknown[j % 2]!;

  const ownerInputs = new Float64Array(columns.length * OWNER_INPUTS);
  for (const [j, { presence, centre, recentCentre, spread }] of columns.entries()) {
    if (!presence) continue;
    const unit = TYPICAL_SPREAD[j % 2]!;
    const ofTiming = [
      squash(quirks[j]! / unit),
      Math.abs(squash(quirks[j]! / unit)),
      squash((centre - kinds[j % 2]!.level) / unit),
      Math.log(spread / unit),
      squash((recentCentre - centre) / spread),
      uncertainty(j),
      typical.spread?.[j] ? Math.log(typical.spread[j]! / (2 * unit)) : 0,
      flights[j >> 1]?.centre ?? 0,
      flights[(j >> 1) - 1]?.centre ?? 0,
      Number(j < 2),
      Number(j >= columns.length - 2),
    ];
    ownerInputs.set(ofTiming, j * OWNER_INPUTS);
  }

  const ofKind = (kind: number): number[] => {
    const { count, level, usualSpread } = kinds[kind]!;
    const unit = TYPICAL_SPREAD[kind]!;
    if (!count) return [0, 0, 0, 0, 0];
    return [
      Math.log(usualSpread / unit),
      squash((level - TYPICAL_LEVEL[kind]!) / (2 * unit)),
      squash(slowness[kind]! / (2 * unit)),
      Math.abs(squash(slowness[kind]! / (2 * unit))),
      Math.log(quirkSizes[kind]! / unit + 0.1),
    ];
  };
  const templateInputs = [
    1,
    ...ofKind(HOLD),
    ...ofKind(GAP),
    3 / Math.sqrt(Math.max(entryCount, 3)),
    3 / Math.sqrt(Math.max(used, 3)),
    Number(device === 'touch'),
    Number(!kinds[HOLD]!.count),
    Number(typical.spread !== undefined),
    meanOfKind(GAP, uncertainty),
    flights.length ? mean(flights.map(({ centre }) => Math.min(centre, 0))) * 4 : 0,
  ];
  return { profile, typical, quirks, quirkSizes, ownerInputs, templateInputs };
}

/** How a try's holds, or its gaps, lie as a whole. */
interface Tendency {
  /** How much slower than is typical, and than the owner, on the log scale. */
  slowness: number;
  tempo: number;
  inputs: number[];
}

function tendencyOf({ profile, typical, quirks, quirkSizes }: OwnerView, reading: Reading, kind: number): Tendency {
  const { columns } = profile;
  const { known, logs, deviations, earlierDeviations } = reading;
  let [count, slowness, tempo, meanDeviation, meanDistance, agreement] = [0, 0, 0, 0, 0, 0];
  for (let j = kind; j < columns.length; j += 2) {
    if (!known[j]) continue;
    const { centre, spread } = columns[j]!;
    count++;
    slowness += logs[j]! - typical.centre[j]!;
    tempo += clamp(logs[j]! - centre, -2 * spread, 2 * spread);
    meanDeviation += deviations[j]!;
    meanDistance += Math.abs(deviations[j]!) - 0.7;
    agreement += deviations[j]! * earlierDeviations[j]!;
  }
  const share = 1 / Math.max(count, 1);
  let [alongQuirks, quirkSquares, quirkSize, product, trySquares, ownerSquares] = [0, 1, 0, 0, 0.01, 0.01];
  for (let j = kind; j < columns.length; j += 2) {
    if (!known[j]) continue;
    const quirk = quirks[j]! / columns[j]!.spread;
    const tryQuirk = logs[j]! - typical.centre[j]! - slowness * share;
    alongQuirks += quirk * (deviations[j]! - meanDeviation * share);
    quirkSquares += quirk * quirk;
    quirkSize += Math.abs(tryQuirk);
    product += tryQuirk * quirks[j]!;
    trySquares += tryQuirk * tryQuirk;
    ownerSquares += quirks[j]! * quirks[j]!;
  }
  const inputs = [
    meanDeviation * share,
    Math.abs(meanDeviation * share),
    meanDistance * share,
    // Negative when the owner's quirks are evened out, as they are in an average.
    (2 * alongQuirks) / Math.sqrt(quirkSquares * (count + 1)),
    count ? Math.log((quirkSize * share + 0.02) / (quirkSizes[kind]! + 0.02)) : 0,
    (2 * product) / Math.sqrt(trySquares * ownerSquares),
    Math.abs(squash((slowness * share) / (2 * TYPICAL_SPREAD[kind]!))),
    squash(agreement * share),
  ];
  return { slowness: slowness * share, tempo: tempo * share, inputs };
}

/** How sharply `blendNearest` prefers the entries that are most like the try. */
const NEAREST_SHARPNESS = 6;
const nearest = new Float64Array(MAX_TIMINGS);

/**
 * Fills `nearest` with a blend of the owner's entries that are most like the try, since people have more than one way
 * to type a text. Gives the mean distance to the closest entry, and to those of the blend.
 */
function blendNearest({ columns, entryCount, deviations: kept }: Profile, { known, deviations }: Reading): number[] {
  const size = columns.length;
  let knownCount = 1e-9;
  for (let j = 0; j < size; j++) knownCount += known[j]!;
  nearest.fill(0);
  let [total, closest, blended] = [0, Number.POSITIVE_INFINITY, 0];
  for (let from = 0; from < entryCount * size; from += size) {
    let distance = 0;
    for (let j = 0; j < size; j++) distance += known[j]! * Math.abs(deviations[j]! - kept[from + j]!);
    distance /= knownCount;
    const weight = Math.exp(-NEAREST_SHARPNESS * distance);
    for (let j = 0; j < size; j++) nearest[j]! += weight * kept[from + j]!;
    total += weight;
    blended += weight * distance;
    closest = Math.min(closest, distance);
  }
  for (let j = 0; j < size; j++) nearest[j]! /= total;
  return [2 * (closest - 0.8), 2 * (blended / total - 0.8)];
}

/**
 * Writes how thickly the owner's own values lie around this one, and on which side they thicken. These see skew and
 * second habits, which a spread cannot.
 */
function writeDensity(log: number, { values, weights, spread }: Column, inputs: Float64Array, at: number): void {
  const scale = 1 / spread;
  let density = 0.01;
  let pull = 0;
  for (let i = 0; i < values.length; i++) {
    const distance = (log - values[i]!) * scale;
    const falloff = 1 + distance * distance;
    const weight = weights[i]! / (falloff * falloff);
    density += weight;
    pull += weight * distance;
  }
  inputs[at] = Math.log(density) + 1.5;
  inputs[at + 1] = (2 * pull) / density;
}

function flightDeviation({ flights }: Profile, timings: Timings, key: number): number {
  if (key < 0 || key >= flights.length || !flights[key]!.presence) return 0;
  const deviation = (flightOf(timings, key) - flights[key]!.centre) / flights[key]!.spread;
  return Number.isNaN(deviation) ? 0 : squash(deviation);
}

function describeTiming(view: OwnerView, timings: Timings, j: number, tendency: Tendency, reading: Reading): void {
  const { profile, typical, quirks } = view;
  const { deviations, earlierCount, timingInputs: inputs } = reading;
  const size = profile.columns.length;
  const column = profile.columns[j]!;
  const unit = TYPICAL_SPREAD[j % 2]!;
  const log = reading.logs[j]!;
  const deviation = deviations[j]!;
  const earlier = reading.earlierDeviations[j]!;
  const tryQuirk = squash((log - typical.centre[j]! - tendency.slowness) / unit);
  let unexplained = 0;
  for (let other = 0; other < size; other++) unexplained += profile.innovation[j * size + other]! * deviations[other]!;

  let at = j * TIMING_INPUTS;
  inputs[at++] = deviation;
  inputs[at++] = Math.abs(deviation);
  inputs[at++] = squash((log - column.centre) / unit);
  inputs[at++] = Math.abs(squash((log - column.recentCentre) / column.spread));
  inputs[at++] = Math.abs(squash((log - column.centre - tendency.tempo) / column.spread));
  inputs[at++] = Math.abs(unexplained);
  inputs[at++] = Math.abs(deviation - nearest[j]!);
  inputs[at++] = squash((log - typical.centre[j]!) / (2 * unit));
  inputs[at++] = tryQuirk;
  inputs[at++] = Math.abs(tryQuirk);
  inputs[at++] = deviation * clamp(quirks[j]! / unit, -1, 1);
  inputs[at++] = j >= 2 ? deviations[j - 2]! : 0;
  inputs[at++] = j >= 1 ? deviations[j - 1]! : 0;
  inputs[at++] = j + 1 < size ? deviations[j + 1]! : 0;
  inputs[at++] = j + 2 < size ? deviations[j + 2]! : 0;
  inputs[at++] = flightDeviation(profile, timings, j >> 1);
  inputs[at++] = Math.abs(flightDeviation(profile, timings, (j >> 1) - 1 + (j % 2)));
  // An owner's slips differ from try to try, while a stranger is off in the same way each time.
  inputs[at++] = earlier;
  inputs[at++] = Math.abs(deviation + earlier * earlierCount) / (earlierCount + 1) - Math.abs(deviation);
  writeDensity(log, column, inputs, at);
}

/** Fills `reading` for a try. `previous` is the reading of the try before on the same template; it may be `reading`. */
export function describeTry(view: OwnerView, timings: Timings, previous: Reading | undefined, reading: Reading): void {
  const { columns } = view.profile;
  const earlierCount = previous ? previous.earlierCount + 1 : 0;
  reading.earlierCount = earlierCount;
  for (let j = 0; j < columns.length; j++) {
    const { presence, centre, spread } = columns[j]!;
    const known = presence > 0 && timings[j] !== MISSING;
    reading.earlierDeviations[j] = previous
      ? (previous.earlierDeviations[j]! * (earlierCount - 1) + previous.deviations[j]!) / earlierCount
      : 0;
    reading.known[j] = known ? 1 : 0;
    reading.logs[j] = known ? toLog(timings[j]!) : 0;
    reading.deviations[j] = known ? squash((reading.logs[j]! - centre) / spread) : 0;
  }
  const tendencies = [tendencyOf(view, reading, HOLD), tendencyOf(view, reading, GAP)];
  reading.entryInputs.set(
    view.templateInputs.concat(
      tendencies[HOLD]!.inputs,
      tendencies[GAP]!.inputs,
      blendNearest(view.profile, reading),
      Math.min(earlierCount, 2) / 2,
    ),
  );
  for (let j = 0; j < columns.length; j++) {
    if (reading.known[j]) describeTiming(view, timings, j, tendencies[j % 2]!, reading);
  }
}
