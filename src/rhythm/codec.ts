import { crc32 } from 'node:zlib';
import { KeygaitError } from '../errors.js';
import { GENERATIONS } from './genetic.js';
import { geneCount } from './scorer.js';
import { MAX_LENGTH, MAX_TIMINGS, timingCount } from './timings.js';
import type { Device, Template } from './types.js';

const VERSION = 2;
const TEMPLATE_BYTES = 8000;
/** Fitness is stored in these parts of 1. */
export const FITNESS_STEPS = 10_000;
const DEVICES: readonly Device[] = ['keyboard', 'touch'];
const MOST_ENTRIES = 60;
const TAG_BYTES = 6;

/** Where each field starts. Numbers are little-endian; docs/reference/rhythm.md has the table. */
const AT = {
  version: 0,
  device: 1,
  length: 2,
  entryCount: 4,
  unevolved: 5,
  hasCohort: 6,
  margin: 7,
  seed: 8,
  fitness: 12,
};
const GENES_AT = AT.fitness + 2 * (GENERATIONS + 1);
const COHORT_AT = GENES_AT + 2 * MAX_TIMINGS;
const COHORT_TIMING_BYTES = 5;
const ENTRIES_AT = COHORT_AT + COHORT_TIMING_BYTES * MAX_TIMINGS;
const CHECKSUM_AT = TEMPLATE_BYTES - 4;
const COHORT_MARGIN_AT = CHECKSUM_AT - 1;

function entryBytes(size: number): number {
  return TAG_BYTES + 2 * size;
}

/** How many entries of `size` timings a template keeps. */
export function capacityFor(size: number): number {
  return Math.min(MOST_ENTRIES, Math.floor((COHORT_MARGIN_AT - ENTRIES_AT) / entryBytes(size)));
}

function listOf<T>(length: number, at: (i: number) => T): T[] {
  const items: T[] = [];
  for (let i = 0; i < length; i++) items.push(at(i));
  return items;
}

/**
 * Genes of format 1, which have no margin, were evolved for other networks. They give way to neutral ones until the
 * template next learns. Its entries, which hold the rhythm, are kept.
 */
export function withCurrentGenes(template: Template): Template {
  const { length, genes, fitness, cohort, entries } = template;
  const size = timingCount(length);
  if (genes.length === geneCount(size)) return template;
  return {
    ...template,
    genes: Array(geneCount(size)).fill(0),
    fitness: fitness.map(() => 0),
    cohort: cohort && { ...cohort, genes: Array(1 + size).fill(0) },
    unevolved: entries.length,
  };
}

export function writeTemplate(given: Template): Uint8Array {
  const template = withCurrentGenes(given);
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
  bytes.writeInt8(template.genes[0]!, AT.margin);
  bytes.set(template.genes.slice(1), GENES_AT);
  bytes.writeInt8(cohort?.genes[0] ?? 0, COHORT_MARGIN_AT);
  for (let j = 0, at = COHORT_AT; cohort && j < size; j++, at += COHORT_TIMING_BYTES) {
    bytes.writeUInt16LE(cohort.centre[j]!, at);
    bytes.writeUInt16LE(cohort.spread[j]!, at + 2);
    bytes.writeInt8(cohort.genes[1 + j]!, at + 4);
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
  const version = bytes[AT.version]!;
  if (version < 1 || version > VERSION) throw damaged(`its version is ${version}, and the newest known is ${VERSION}`);
  if (bytes.readUInt32LE(CHECKSUM_AT) !== crc32(bytes.subarray(0, CHECKSUM_AT))) throw damaged('its checksum is wrong');
  const device = DEVICES[bytes[AT.device]!];
  const length = bytes.readUInt16LE(AT.length);
  const size = timingCount(length);
  const entryCount = bytes[AT.entryCount]!;
  if (!device || !length || length > MAX_LENGTH || !entryCount || entryCount > capacityFor(size))
    throw damaged('its header is wrong');

  const cohortField = (read: (at: number) => number): number[] =>
    listOf(size, (j) => read(COHORT_AT + j * COHORT_TIMING_BYTES));
  const marginAt = (at: number): number[] => (version === 1 ? [] : [bytes.readInt8(at)]);
  return withCurrentGenes({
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
    genes: [...marginAt(AT.margin), ...listOf(2 * size, (i) => bytes.readInt8(GENES_AT + i))],
    cohort: bytes[AT.hasCohort]
      ? {
          centre: cohortField((at) => bytes.readUInt16LE(at)),
          spread: cohortField((at) => bytes.readUInt16LE(at + 2)),
          genes: [...marginAt(COHORT_MARGIN_AT), ...cohortField((at) => bytes.readInt8(at + 4))],
        }
      : null,
    seed: bytes.readUInt32LE(AT.seed),
    unevolved: bytes[AT.unevolved]!,
  });
}
