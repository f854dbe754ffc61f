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
  /** A row for each entry: each timing's squashed distance from the centre, in spreads. 0 if it is missing. */
  deviations: Float64Array;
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

const decays = new Map<number, number[]>();

/** `count` weights that add up to 1, each `decay` times the next. They are shared, so they must not be changed. */
function decaying(count: number, decay: number): number[] {
  if (!decays.has(count + decay)) {
    const scale = (1 - decay) / (1 - decay ** count);
    decays.set(
      count + decay,
      Array.from({ length: count }, (_, i) => scale * decay ** (count - 1 - i)),
    );
  }
  return decays.get(count + decay)!;
}

/** Huber's estimate of the centre of a series that has NaN where a value is missing. The spread is still raw. */
function fitColumn(series: number[], typical: number): Column {
  const values = series.includes(Number.NaN) ? series.filter((value) => !Number.isNaN(value)) : series;
  const presence = values.length / series.length;
  if (presence < LEAST_PRESENCE) {
    return { values: [], weights: [], presence: 0, support: 0, centre: 0, recentCentre: 0, spread: typical };
  }
  const weights = decaying(values.length, LONG_DECAY);
  const support = 1 / weights.at(-1)!;
  let centre = drawnInMean(values, weights, 0, Number.POSITIVE_INFINITY);
  let spread = typical;
  for (let pass = 0; pass < 3; pass++) {
    centre = drawnInMean(values, weights, centre, 0.6 * (spread + typical));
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

function deviationsOf(logs: number[][], columns: Column[]): Float64Array {
  const deviations = new Float64Array(columns.length * logs[0]!.length);
  for (const [j, { presence, centre, spread }] of columns.entries()) {
    for (let i = 0; presence && i < logs[j]!.length; i++) {
      deviations[i * columns.length + j] = squash((logs[j]![i]! - centre) / spread) || 0;
    }
  }
  return deviations;
}

/** The inverse of the shrunk covariance of the owner's deviations, with each row divided by its diagonal. */
function fitInnovation(deviations: Float64Array, size: number): Float64Array {
  const count = deviations.length / size;
  // Correlations need more entries than centres do, so here the past fades half as fast.
  const weights = decaying(count, LONG_DECAY ** 0.5);
  const matrix = new Float64Array(size * size);
  for (let a = 0; a < size; a++) {
    for (let b = 0; b <= a; b++) {
      let sum = 0;
      for (let i = 0; i < count; i++) sum += weights[i]! * deviations[i * size + a]! * deviations[i * size + b]!;
      sum = sum / weights[count - 1]! + CORRELATION_PRIOR_ENTRIES * (a === b ? 1 : a % 2 === b % 2 ? SHARED_TEMPO : 0);
      matrix[a * size + b] = sum;
      matrix[b * size + a] = sum;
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
  const logs: number[][] = entries[0]!.map(() => []);
  const flightSeries: number[][] = Array.from({ length: logs.length >> 1 }, () => []);
  for (const timings of entries) {
    for (let j = 0; j < logs.length; j++) logs[j]!.push(timings[j] === MISSING ? Number.NaN : toLog(timings[j]!));
    for (let key = 0; key < flightSeries.length; key++) flightSeries[key]!.push(flightOf(timings, key));
  }
  const columns = logs.map((series, j) => fitColumn(series, TYPICAL_SPREAD[j % 2]!));
  const flights = flightSeries.map((series) => fitColumn(series, TYPICAL_SPREAD[FLIGHT]!));
  poolKind(flights, TYPICAL_SPREAD[FLIGHT]!);
  const kinds = [HOLD, GAP].map((kind) =>
    poolKind(
      columns.filter((_, j) => j % 2 === kind),
      TYPICAL_SPREAD[kind]!,
    ),
  );
  const used = kinds[HOLD]!.count + kinds[GAP]!.count;
  const deviations = deviationsOf(logs, columns);
  return {
    device,
    entryCount: entries.length,
    columns,
    flights,
    kinds,
    used,
    deviations,
    innovation: fitInnovation(deviations, columns.length),
  };
}
