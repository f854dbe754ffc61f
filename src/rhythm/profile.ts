import { clamp, invert, squash } from './statistics.js';
import { GAP, HOLD, MISSING, toLog } from './timings.js';
import type { Device, Timings } from './types.js';

/** Rough level of a hold and a gap on the log scale. It only centres the network's inputs. */
export const TYPICAL_LEVEL: readonly number[] = [4.68, 5.35];
/** How much a hold, a gap and a flight usually vary between one person's entries. */
export const TYPICAL_SPREAD: readonly number[] = [0.12, 0.19, 0.3];
const FLIGHT = 2;

/** What an entry weighs beside the next one, in the long and in the short memory. */
const LONG_DECAY = 0.96;
const SHORT_DECAY = 0.8;
/** A timing's spread is pulled toward the owner's usual one as if by this many entries. */
const SPREAD_PRIOR_ENTRIES = 5;
/** Keeps a coarse timer or a very steady typist from giving a spread of nothing. A share of the typical spread. */
const SPREAD_FLOOR = 0.3;
/** Correlations are pulled toward a faint shared tempo as if by this many entries. */
const CORRELATION_PRIOR_ENTRIES = 18;
const SHARED_TEMPO = 0.1;
/** A timing that the owner gives less often than this is left out. */
const LEAST_PRESENCE = 1 / 3;

/** One timing or flight over the owner's entries, on the log scale. */
export interface Column {
  /** The known values, and what each weighs. The weights add up to 1. */
  values: number[];
  weights: number[];
  /** The share of entries that have it. 0 means that the column is not used. */
  presence: number;
  /** The worth of the values, in entries. */
  support: number;
  centre: number;
  recentCentre: number;
  spread: number;
}

/** All of an owner's holds, or all of their gaps. */
export interface KindSummary {
  count: number;
  /** Mean of the centres. */
  level: number;
  /** Mean distance of the centres from the level. */
  relief: number;
  usualSpread: number;
}

/** The statistics of an owner's entries, from which tries are described. */
export interface Profile {
  device: Device;
  entryCount: number;
  columns: Column[];
  /** For each key but the last, from its release to the next press. Negative when keys overlap. */
  flights: Column[];
  kinds: KindSummary[];
  /** How many timings are used. */
  used: number;
  /** A row for each timing: its product with the deviations is the part that the other timings do not explain. */
  innovation: Float64Array;
}

/** The flight after a key on a scale like that of the logs, or NaN if it is not known. */
export function flightOf(timings: Timings, key: number): number {
  const hold = timings[2 * key]!;
  const gap = timings[2 * key + 1]!;
  return hold === MISSING || gap === MISSING ? Number.NaN : squash((gap - hold) / 80);
}

/** The weighted mean of values that are first drawn in to within `reach` of `around`. */
function drawnInMean(values: number[], weights: number[], around: number, reach: number): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += weights[i]! * clamp(values[i]!, around - reach, around + reach);
  return sum;
}

function meanDistance(values: number[], weights: number[], from: number, most: number): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += weights[i]! * Math.min(Math.abs(values[i]! - from), most);
  return sum;
}

function decaying(count: number, decay: number): number[] {
  const weights: number[] = [];
  let weight = (decay ** (count - 1) * (1 - decay)) / (1 - decay ** count);
  for (let i = 0; i < count; i++, weight /= decay) weights.push(weight);
  return weights;
}

/** Huber's estimate of a column's centre. Its spread is still the raw one. */
function fitColumn(entries: readonly Timings[], valueOf: (timings: Timings) => number, typical: number): Column {
  const values: number[] = [];
  for (const timings of entries) {
    const value = valueOf(timings);
    if (!Number.isNaN(value)) values.push(value);
  }
  const presence = values.length / entries.length;
  if (presence < LEAST_PRESENCE) {
    return { values: [], weights: [], presence: 0, support: 0, centre: 0, recentCentre: 0, spread: typical };
  }
  const weights = decaying(values.length, LONG_DECAY);
  const support = 1 / weights.at(-1)!;
  let centre = drawnInMean(values, weights, 0, Number.POSITIVE_INFINITY);
  let spread = typical;
  for (let pass = 0; pass < 3; pass++) {
    centre = drawnInMean(values, weights, centre, 1.2 * (pass ? (spread + typical) / 2 : typical));
    // 1.25 turns a mean distance into a standard deviation.
    spread = (1.25 * meanDistance(values, weights, centre, 4 * typical) * support) / (support - 0.7);
  }
  const recentCentre = drawnInMean(values, decaying(values.length, SHORT_DECAY), centre, 1.25 * (spread + typical));
  return { values, weights, presence, support, centre, recentCentre, spread };
}

/** Sums up the columns of one kind, and pulls each one's spread toward their usual spread. */
function poolKind(columns: Column[], typical: number): KindSummary {
  const used = columns.filter((column) => column.presence > 0);
  const total = (of: (column: Column) => number): number => used.reduce((sum, column) => sum + of(column), 0);
  const level = total(({ centre }) => centre / used.length);
  const relief = total(({ centre }) => Math.abs(centre - level) / used.length);
  const usualSpread = (total((c) => c.spread * c.support) + 8 * typical) / (total((c) => c.support) + 8);
  for (const column of used) {
    const pulled = column.spread * column.support + usualSpread * SPREAD_PRIOR_ENTRIES;
    column.spread = Math.max(SPREAD_FLOOR * typical, pulled / (column.support + SPREAD_PRIOR_ENTRIES));
  }
  return { count: used.length, level, relief, usualSpread };
}

/** The inverse of the shrunk covariance of the owner's deviations, with each row divided by its diagonal. */
function fitInnovation(entries: readonly Timings[], columns: Column[]): Float64Array {
  const size = columns.length;
  const matrix = new Float64Array(size * size);
  const deviations = new Float64Array(size);
  for (const [i, timings] of entries.entries()) {
    const weight = LONG_DECAY ** ((entries.length - 1 - i) / 2);
    for (let a = 0; a < size; a++) {
      const { presence, centre, spread } = columns[a]!;
      deviations[a] = presence && timings[a] !== MISSING ? squash((toLog(timings[a]!) - centre) / spread) : 0;
      const weighted = weight * deviations[a]!;
      for (let b = 0; b <= a; b++) matrix[a * size + b]! += weighted * deviations[b]!;
    }
  }
  for (let a = 0; a < size; a++) {
    matrix[a * size + a]! += CORRELATION_PRIOR_ENTRIES;
    for (let b = 0; b < a; b++) {
      if (a % 2 === b % 2) matrix[a * size + b]! += CORRELATION_PRIOR_ENTRIES * SHARED_TEMPO;
      matrix[b * size + a] = matrix[a * size + b]!;
    }
  }
  invert(matrix, size);
  for (let a = 0; a < size; a++) {
    const diagonal = matrix[a * size + a]!;
    for (let b = 0; b < size; b++) matrix[a * size + b]! /= diagonal;
  }
  return matrix;
}

/** Fits a profile to an owner's entries, oldest first. */
export function fitProfile(entries: readonly Timings[], device: Device): Profile {
  const columns = entries[0]!.map((_, j) =>
    fitColumn(entries, (timings) => (timings[j] === MISSING ? Number.NaN : toLog(timings[j]!)), TYPICAL_SPREAD[j % 2]!),
  );
  const flights = Array.from({ length: columns.length >> 1 }, (_, key) =>
    fitColumn(entries, (timings) => flightOf(timings, key), TYPICAL_SPREAD[FLIGHT]!),
  );
  poolKind(flights, TYPICAL_SPREAD[FLIGHT]!);
  const kinds = [HOLD, GAP].map((kind) =>
    poolKind(
      columns.filter((_, j) => j % 2 === kind),
      TYPICAL_SPREAD[kind]!,
    ),
  );
  const used = kinds[HOLD]!.count + kinds[GAP]!.count;
  return {
    device,
    entryCount: entries.length,
    columns,
    flights,
    kinds,
    used,
    innovation: fitInnovation(entries, columns),
  };
}
