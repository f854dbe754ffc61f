import { KeygaitError } from '../errors.js';
import type { Device, Sample, Timings } from './types.js';

export const MAX_LENGTH = 256;
/** Keys past these are not timed, which bounds a template's size and the work of a sign-in. */
const MAX_KEYS = 32;
export const MAX_TIMINGS: number = 2 * MAX_KEYS - 1;
/** The tries that one sign-in has. */
export const MAX_TRIES = 3;
export const MISSING = -1;
/** A timing's kind is its position modulo 2. */
export const HOLD = 0;
export const GAP = 1;

/** Longer timings are refused, in milliseconds. */
const LONGEST_TIMING = 600_000;
/** Longer pauses are kept as this, so that a timing fits in two bytes. */
const LONGEST_KEPT = 60_000;
/** Added before the logarithm, so that a few milliseconds on a very short timing do not count as a large change. */
const LOG_OFFSET_MS = 20;
const LOG_TABLE = Float64Array.from({ length: 2048 }, (_, ms) => Math.log(ms + LOG_OFFSET_MS));

export function toLog(ms: number): number {
  return ms < LOG_TABLE.length ? LOG_TABLE[ms]! : Math.log(ms + LOG_OFFSET_MS);
}

export function fromLog(log: number): number {
  return Math.max(0, Math.min(LONGEST_KEPT, Math.round(Math.exp(log) - LOG_OFFSET_MS)));
}

/** How many timings are used for a text of this many characters. */
export function timingCount(length: number): number {
  return 2 * Math.min(length, MAX_KEYS) - 1;
}

export function checkLength(length: number): number {
  if (Number.isInteger(length) && length >= 1 && length <= MAX_LENGTH) return length;
  throw new KeygaitError('invalid_sample', `A sample is { hold, gap }, for a text of 1 to ${MAX_LENGTH} characters.`);
}

/** The number of characters that a sample claims to time. */
export function lengthOf(sample: Sample | undefined): number {
  return checkLength(Array.isArray(sample?.hold) ? sample.hold.length : 0);
}

/** Checks a sample from outside and lays it out key by key. */
export function timingsOf(sample: Sample, length: number): Timings {
  if (lengthOf(sample) !== length || !Array.isArray(sample.gap) || sample.gap.length !== length - 1) {
    throw new KeygaitError('invalid_sample', 'A sample needs a hold for each character and a gap between each two.');
  }
  const timings: number[] = [];
  for (let j = 0; j < 2 * length - 1; j++) {
    const ms = j % 2 === HOLD ? sample.hold[j >> 1] : sample.gap[j >> 1];
    if (ms !== null && !(typeof ms === 'number' && ms >= 0 && ms <= LONGEST_TIMING)) {
      throw new KeygaitError('invalid_sample', `A timing is null or from 0 to ${LONGEST_TIMING} milliseconds.`);
    }
    if (j < MAX_TIMINGS) timings.push(ms === null ? MISSING : Math.round(Math.min(ms, LONGEST_KEPT)) | 0);
  }
  return timings;
}

export function listOf<T>(samples: readonly T[]): readonly T[] {
  if (Array.isArray(samples)) return samples;
  throw new KeygaitError('invalid_sample', 'Samples come in an array.');
}

export function sampleOf(timings: Timings): Sample {
  const values = timings.map((ms) => (ms === MISSING ? null : ms));
  return { hold: values.filter((_, j) => j % 2 === HOLD), gap: values.filter((_, j) => j % 2 === GAP) };
}

export function deviceOf(device: Device = 'keyboard'): Device {
  if (device === 'keyboard' || device === 'touch') return device;
  throw new KeygaitError('invalid_option', "device must be 'keyboard' or 'touch'.");
}

/** Whether at least half of the timings of one kind are there. */
export function hasHalf(timings: Timings, kind: number): boolean {
  let surplus = 0;
  for (let j = kind; j < timings.length; j += 2) surplus += timings[j] === MISSING ? -1 : 1;
  return surplus >= 0;
}

/** Whether an entry says enough to be kept. Holds are not asked for, since phones give none. */
export function isUsable(timings: Timings): boolean {
  return hasHalf(timings, timings.length > 1 ? GAP : HOLD);
}
