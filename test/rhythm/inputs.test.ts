import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32, gunzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import {
  decodeTemplate,
  encodeTemplate,
  enrol,
  entryProblem,
  learn,
  modelImpostors,
  SCORE_RANGE,
  simulateTypist,
  type Template,
  verify,
} from '../../src/rhythm/index.js';
import { formatModel, readModel } from '../../src/rhythm/model.js';
import { owner, times } from './typists.js';

const withCode = (code) => expect.objectContaining({ code });
const isScore = (score) => score >= SCORE_RANGE.min && score <= SCORE_RANGE.max;

const timing = fc.oneof(fc.constantFrom(null, 0, 100, 600_000), fc.double({ min: 0, max: 3000, noNaN: true }));
const listOf = (length) => fc.array(timing, { minLength: length, maxLength: length });
const sampleOf = (length) => fc.record({ hold: listOf(length), gap: listOf(length - 1) });

describe('samples', () => {
  test('any well-formed ones give scores in range, the same after encoding', async () => {
    const cases = fc.constantFrom(1, 2, 3, 9, 33).chain((length) =>
      fc.record({
        own: fc.array(sampleOf(length), { minLength: 1, maxLength: 9 }),
        cohort: fc.array(sampleOf(length), { maxLength: 25, size: 'max' }),
        tries: fc.array(sampleOf(length), { maxLength: 4 }),
        device: fc.constantFrom('keyboard', 'touch'),
      }),
    );
    let enrolled = 0;
    const property = fc.property(cases, async ({ own, cohort, tries, device }) => {
      const first = await enrol(own, { cohort, device }).catch((error) => {
        expect(error).toEqual(withCode('invalid_sample'));
      });
      if (!first) return;
      enrolled++;
      const verdict = verify(first, tries);
      expect([verdict.score, ...modelImpostors(first, { count: 3, seed: 1 })].every(isScore)).toBe(true);
      expect(verify(decodeTemplate(encodeTemplate(first)), tries)).toEqual(verdict);
      const learned = await learn(first, tries, { tag: 3 });
      expect(decodeTemplate(encodeTemplate(learned))).toEqual(learned);
    });
    await fc.assert(property, { seed: 1, numRuns: 80 });
    expect(enrolled).toBeGreaterThan(60);
  });

  test('anything else is an invalid_sample', async () => {
    const { template, samples } = await owner(1, { length: 3 });
    const badTiming = fc.constantFrom(-1, Number.NaN, Number.POSITIVE_INFINITY, 1e9, '80', undefined, {}, true);
    const bad = fc.oneof(
      fc.anything(),
      badTiming.map((ms) => ({ hold: [80, ms, 80], gap: [150, 150] })),
      fc.constantFrom(
        { hold: [80, 80, 80], gap: [150] },
        { hold: [80, 80, 80] },
        { hold: times(257, () => 80), gap: times(256, () => 80) },
      ),
    );
    const property = fc.property(bad, async (sample) => {
      expect(() => verify(template, [sample])).toThrow(withCode('invalid_sample'));
      expect(() => entryProblem(sample, [])).toThrow(withCode('invalid_sample'));
      await expect(learn(template, [sample])).rejects.toEqual(withCode('invalid_sample'));
      await expect(enrol([...samples, sample])).rejects.toEqual(withCode('invalid_sample'));
      await expect(enrol(sample)).rejects.toEqual(withCode('invalid_sample'));
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
    expect(() => verify(template, [simulateTypist(4, { seed: 1 })()])).toThrow(withCode('invalid_sample'));
  });
});

describe('encoded templates', () => {
  test.each([1, 8, 32, 256])('are 8,000 bytes at %i characters, new or full', async (length) => {
    const cohort = times(20, (seed) => simulateTypist(length, { seed: 50 + seed })());
    const { template, type } = await owner(1, { length, cohort });
    for (const each of [template, await learn(template, times(80, type), { tag: 2 ** 48 - 1 })]) {
      const bytes = encodeTemplate(each);
      expect(bytes).toHaveLength(8000);
      expect(decodeTemplate(bytes)).toEqual(each);
    }
  });

  test('any other bytes are a damaged_template', async () => {
    const bytes = encodeTemplate((await owner(1)).template);
    const flipped = fc.tuple(fc.nat(7999), fc.nat(7)).map(([at, bit]) => bytes.with(at, bytes[at] ^ (1 << bit)));
    const damaged = fc.oneof(
      fc.uint8Array(),
      flipped,
      fc.nat(7999).map((end) => bytes.subarray(0, end)),
      fc.jsonValue(),
    );
    const property = fc.property(damaged, (each) => {
      expect(() => decodeTemplate(each)).toThrow(withCode('damaged_template'));
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test('with a right checksum, any bytes are refused or give scores in range', async () => {
    const original = encodeTemplate((await owner(1)).template);
    const edits = fc.array(fc.tuple(fc.oneof(fc.nat(12), fc.nat(900)), fc.nat(255)), { minLength: 1 });
    const property = fc.property(edits, (changes) => {
      const bytes = Buffer.from(original);
      for (const [at, value] of changes) bytes[at] = value;
      bytes.writeUInt32LE(crc32(bytes.subarray(0, 7996)), 7996);
      let template: Template;
      try {
        template = decodeTemplate(bytes);
      } catch (error) {
        return void expect(error).toEqual(withCode('damaged_template'));
      }
      expect(isScore(verify(template, [simulateTypist(template.length, { seed: 2 })()]).score)).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('a template of format 1', () => {
  // Written by keygait 0.1.0 for a simulated typist, with a cohort and one learned entry.
  const saved = JSON.parse(readFileSync(new URL('./format-1.json', import.meta.url), 'utf8'));

  test.each([
    ['as bytes', () => decodeTemplate(gunzipSync(Buffer.from(saved.gzippedBytes, 'base64')))],
    ['as plain data', () => saved.template],
  ])('keeps its entries, judges and learns, %s', async (_, open) => {
    const template = open();
    const accepts = (of, samples) => samples.map((sample) => verify(of, [sample], { browser: 'known' }).accepted);
    expect([template.entries, template.cohort.centre]).toEqual([saved.template.entries, saved.template.cohort.centre]);
    expect(accepts(template, saved.owner)).toEqual([true, true, true, true]);
    expect(accepts(template, saved.strangers)).toEqual([false, false, false, false]);
    expect(verify(decodeTemplate(encodeTemplate(template)), saved.owner)).toEqual(verify(template, saved.owner));

    const learned = await learn(template, [saved.owner[0]]);
    expect(learned.fitness.at(-1)).toBeGreaterThan(0);
    expect(decodeTemplate(encodeTemplate(learned))).toEqual(learned);
    expect(accepts(learned, saved.owner.slice(1))).toEqual([true, true, true]);
  });
});

describe('the model file', () => {
  const shipped = new URL('../../models/crowd.json', import.meta.url);
  const text = readFileSync(shipped, 'utf8');
  const folder = mkdtempSync(join(tmpdir(), 'keygait-model-'));
  afterAll(() => rmSync(folder, { recursive: true }));

  test('is written as it is read', () => {
    expect(formatModel(readModel(shipped))).toBe(text);
  });

  test('is a damaged_model if it is cut short, lacks a part or is anything else', async () => {
    const without = (part) => JSON.stringify({ ...JSON.parse(text), [part]: undefined });
    const contents = fc.oneof(
      fc.uint8Array(),
      fc.json(),
      fc.nat(text.length - 3).map((end) => text.slice(0, end)),
      fc.constantFrom(...Object.keys(JSON.parse(text))).map(without),
    );
    const property = fc.property(contents, (content) => {
      writeFileSync(join(folder, 'crowd.json'), content);
      expect(() => readModel(join(folder, 'crowd.json'))).toThrow(withCode('damaged_model'));
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
