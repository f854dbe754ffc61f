import { crc32 } from 'node:zlib';
import { KeygaitError } from '../errors.js';
import { GENERATIONS } from './genetic.js';
import { MAX_LENGTH, MAX_TIMINGS, timingCount } from './timings.js';
import type { Device, Template } from './types.js';

const VERSION = 1;
const TEMPLATE_BYTES = 8000;
/** Fitness is stored in these parts of 1. */
export const FITNESS_STEPS = 10_000;
const DEVICES: readonly Device[] = ['keyboard', 'touch'];
const MOST_ENTRIES = 60;
const TAG_BYTES = 6;

/** Where each field starts. Numbers are little-endian; docs/reference/rhythm.md has the table. */
const AT = { version: 0, device: 1, length: 2, entryCount: 4, unevolved: 5, hasCohort: 6, seed: 8, fitness: 12 };
const GENES_AT = AT.fitness + 2 * (GENERATIONS + 1);
const COHORT_AT = GENES_AT + 2 * MAX_TIMINGS;
const COHORT_TIMING_BYTES = 5;
const ENTRIES_AT = COHORT_AT + COHORT_TIMING_BYTES * MAX_TIMINGS;
const CHECKSUM_AT = TEMPLATE_BYTES - 4;

function entryBytes(size: number): number {
  return TAG_BYTES + 2 * size;
}

/** How many entries of `size` timings a template keeps. */
export function capacityFor(size: number): number {
  return Math.min(MOST_ENTRIES, Math.floor((CHECKSUM_AT - ENTRIES_AT) / entryBytes(size)));
}

function listOf<T>(length: number, at: (i: number) => T): T[] {
  const items: T[] = [];
  for (let i = 0; i < length; i++) items.push(at(i));
  return items;
}

export function writeTemplate(template: Template): Uint8Array {
  const { entries, cohort } = template;
  const size = timingCount(template.length);
  const bytes = Buffer.alloc(TEMPLATE_BYTES);
  bytes[AT.version] = VERSION;
  bytes[AT.device] = DEVICES.indexOf(template.device);
  bytes.writeUInt16LE(template.length, AT.length);
  bytes[AT.entryCount] = entries.length;
  bytes[AT.unevolved] = template.unevolved;
  bytes[AT.hasCohort] = cohort ? 1 : 0;
  bytes.writeUInt32LE(template.seed, AT.seed);
  for (const [i, fitness] of template.fitness.entries()) {
    bytes.writeUInt16LE(Math.round(fitness * FITNESS_STEPS), AT.fitness + 2 * i);
  }
  bytes.set(template.genes, GENES_AT);
  for (let j = 0, at = COHORT_AT; cohort && j < size; j++, at += COHORT_TIMING_BYTES) {
    bytes.writeUInt16LE(cohort.centre[j]!, at);
    bytes.writeUInt16LE(cohort.spread[j]!, at + 2);
    bytes.writeInt8(cohort.genes[j]!, at + 4);
  }
  for (const [i, { tag, timings }] of entries.entries()) {
    const from = bytes.writeUIntLE(tag, ENTRIES_AT + i * entryBytes(size), TAG_BYTES);
    // One is added, so that a missing timing is 0.
    for (let j = 0; j < size; j++) bytes.writeUInt16LE(timings[j]! + 1, from + 2 * j);
  }
  bytes.writeUInt32LE(crc32(bytes.subarray(0, CHECKSUM_AT)), CHECKSUM_AT);
  return bytes;
}

function damaged(cause: string): KeygaitError {
  return new KeygaitError('damaged_template', `The template cannot be read: ${cause}.`);
}

export function readTemplate(encoded: Uint8Array): Template {
  if (!(encoded instanceof Uint8Array) || encoded.length !== TEMPLATE_BYTES) throw damaged('it has the wrong size');
  const bytes = Buffer.from(encoded.buffer, encoded.byteOffset, encoded.length);
  if (bytes[AT.version] !== VERSION) throw damaged(`its version is ${bytes[AT.version]}, not ${VERSION}`);
  if (bytes.readUInt32LE(CHECKSUM_AT) !== crc32(bytes.subarray(0, CHECKSUM_AT))) throw damaged('its checksum is wrong');
  const device = DEVICES[bytes[AT.device]!];
  const length = bytes.readUInt16LE(AT.length);
  const size = timingCount(length);
  const entryCount = bytes[AT.entryCount]!;
  if (!device || !length || length > MAX_LENGTH || !entryCount || entryCount > capacityFor(size))
    throw damaged('its header is wrong');

  const cohortField = (read: (at: number) => number): number[] =>
    listOf(size, (j) => read(COHORT_AT + j * COHORT_TIMING_BYTES));
  return {
    device,
    length,
    fitness: listOf(GENERATIONS + 1, (i) => bytes.readUInt16LE(AT.fitness + 2 * i) / FITNESS_STEPS),
    entries: listOf(entryCount, (i) => {
      const at = ENTRIES_AT + i * entryBytes(size);
      return {
        timings: listOf(size, (j) => bytes.readUInt16LE(at + TAG_BYTES + 2 * j) - 1),
        tag: bytes.readUIntLE(at, TAG_BYTES),
      };
    }),
    genes: listOf(2 * size, (i) => bytes.readInt8(GENES_AT + i)),
    cohort: bytes[AT.hasCohort]
      ? {
          centre: cohortField((at) => bytes.readUInt16LE(at)),
          spread: cohortField((at) => bytes.readUInt16LE(at + 2)),
          genes: cohortField((at) => bytes.readInt8(at + 4)),
        }
      : null,
    seed: bytes.readUInt32LE(AT.seed),
    unevolved: bytes[AT.unevolved]!,
  };
}
