import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import * as fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { loadMeter } from '../../src/meter/index.js';
import { encodeModel, loadModel, SHIPPED_MODEL } from '../../src/meter/model/file.js';
import { DEFAULT_PARAMETERS } from '../../src/meter/model/parameters.js';
import { ABSENT, lookUpText } from '../../src/meter/model/table.js';
import { createBlocklist } from '../../src/meter/modules/blocklist.js';
import { markWhole } from '../../src/meter/modules/chains.js';
import { BEGIN, END, priceByChain } from '../../src/meter/modules/markov.js';
import { trainLayer } from '../../src/meter/train/layer.js';
import { Corpus, trainChain } from '../../src/meter/train/markov.js';
import { TableBuilder } from '../../src/meter/train/table.js';

const folder = mkdtempSync(join(tmpdir(), 'keygait-model-'));
afterAll(() => rmSync(folder, { recursive: true }));
const train = (...passwords) =>
  trainLayer(
    passwords.map((password) => [password, 5]),
    { parameters: DEFAULT_PARAMETERS },
  );

test.each([0, 1, 7, 20_000])('a table gives back each of %i values', (size) => {
  const builder = new TableBuilder({ bits: 27, levels: 100 });
  const keys = Array.from({ length: size }, (_, i) => `key${i}`);
  for (const [i, key] of keys.entries()) builder.addText(key, i % 100);
  const table = builder.build();
  expect(keys.filter((key, i) => lookUpText(table, key) !== i % 100)).toEqual([]);
  expect(lookUpText(table, 'another')).toBe(ABSENT);
});

test('the shipped list takes fewer than one random password in a million for its own', async () => {
  const [{ tables }] = await loadModel();
  let hits = 0;
  for (let i = 0; i < 5_000_000; i++) if (lookUpText(tables.ranks, `~q${i.toString(36)}^z`) !== ABSENT) hits++;
  expect(hits).toBeLessThan(5);
});

test("a chain's predictions add up to 1 after any context", async () => {
  const corpus = new Corpus();
  const word = fc.string({ unit: fc.constantFrom(...'aabc'), maxLength: 8 });
  for (const text of await fc.sample(word, { seed: 1, numRuns: 300 })) corpus.add(markWhole(text), 1);
  const table = trainChain(corpus, { format: { bits: 30, levels: 1024, step: 0.005 }, memory: 3, minCount: 3 });
  const price = (codes) => priceByChain(table, 0.005, 3, codes);
  for (const context of ['', 'a', 'cb', 'abca', 'cccccc']) {
    const codes = [BEGIN, ...Buffer.from(context)];
    const total = [...Buffer.from('abc'), END].reduce(
      (sum, next) => sum + 10 ** (price(codes) - price([...codes, next])),
      0,
    );
    expect(total).toBeCloseTo(1, 1);
  }
});

test('the blocklist holds whatever is one edit from an entry', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'abc1'), minLength: 1, maxLength: 12 });
  const property = fc.property(text, fc.nat(12), fc.nat(1), fc.constantFrom('', 'z'), (entry, at, cut, put) => {
    const isBlocked = createBlocklist([{ blocklist: [entry] }]);
    expect(isBlocked(entry.slice(0, at) + put + entry.slice(at + cut))).toBe(true);
    expect(isBlocked(`y${entry}z`)).toBe(false);
  });
  await fc.assert(property, { seed: 2, numRuns: 1000 });
});

test('the shipped model is within 16 MB, and is loaded once', async () => {
  expect(statSync(SHIPPED_MODEL).size).toBeLessThanOrEqual(16_000_000);
  expect(await loadModel()).toBe(await loadModel(SHIPPED_MODEL));
});

test('training twice gives the same bytes, and a replaced file is read again', async () => {
  const bytes = encodeModel([train('vqzkjxwpfh71')]);
  expect(encodeModel([train('vqzkjxwpfh71')]).equals(bytes)).toBe(true);
  const model = join(folder, 'replaced.bin');
  writeFileSync(model, bytes);
  expect((await loadMeter({ model })).check('vqzkjxwpfh71').acceptable).toBe(false);
  writeFileSync(model, encodeModel([train('something', 'else')]));
  expect((await loadMeter({ model })).check('vqzkjxwpfh71').acceptable).toBe(true);
});

test('a model of format 1 opens, knows its passwords, and can be written again', async () => {
  // Written by keygait 0.1.0, with `train --alone`.
  const model = 'test/meter/fixtures/format-1.bin';
  expect(readFileSync(model).readUInt32LE(8)).toBe(1);
  const rewritten = join(folder, 'rewritten.bin');
  writeFileSync(rewritten, encodeModel(await loadModel(model)));
  for (const meter of [await loadMeter({ model }), await loadMeter({ model: rewritten })]) {
    expect(meter.check('vqzkjxwpfh71')).toMatchObject({ guessesLog10: 0.5, reasons: [{ code: 'common_password' }] });
    expect(meter.check('beaver1').guessesLog10).toBe(0.72);
    expect(meter.check('x4Rt9pWq2LmZ').acceptable).toBe(true);
  }
});

describe('a model is refused', () => {
  const layer = train('otter', 'beaver1');
  const sound = encodeModel([layer]);
  const flip = (at) => sound.map((byte, i) => (i === at ? byte ^ 2 : byte));

  test.each([
    ['empty', Buffer.alloc(0), /not a meter model/],
    ['text', Buffer.from('password\n'.repeat(9)), /not a meter model/],
    ['cut short', sound.subarray(0, -4), /cut short/],
    ['altered in a table', flip(sound.length - 40), /altered/],
    ['altered in its header', flip(30), /altered/],
    ['of another format', flip(8), /format 0/],
    ['without layers', encodeModel([]), /do not match/],
    ['with a bad share', encodeModel([{ ...layer, share: 0 }]), /malformed/],
  ])('when it is %s', async (name, bytes, message) => {
    const model = join(folder, `${name}.bin`);
    writeFileSync(model, bytes);
    await expect(loadMeter({ model })).rejects.toMatchObject({
      code: 'damaged_model',
      message: expect.stringMatching(message),
    });
  });

  test('when its bytes are arbitrary, cut or altered', async () => {
    const offset = fc.nat(sound.length - 1);
    const damaged = fc.oneof(
      fc.uint8Array(),
      offset.map(flip),
      offset.map((end) => sound.subarray(0, end)),
    );
    let count = 0;
    const property = fc.property(damaged, async (bytes) => {
      const model = join(folder, `fuzzed-${count++}.bin`);
      writeFileSync(model, bytes);
      await expect(loadMeter({ model })).rejects.toMatchObject({ code: 'damaged_model' });
    });
    await fc.assert(property, { seed: 3, numRuns: 200 });
  });

  test('or still works, when its header is altered and its checksum made to fit', async () => {
    const outcomes = [];
    const property = fc.property(
      fc.nat(sound.readUInt32LE(16) - 1),
      fc.constantFrom(...'019-e"[{x'),
      async (at, character) => {
        const bytes = Buffer.from(sound);
        bytes.write(character, 20 + at);
        bytes.writeUInt32LE(crc32(bytes.subarray(16)), 12);
        const model = join(folder, `forged-${outcomes.length}.bin`);
        writeFileSync(model, bytes);
        const judge = (meter) => (Number.isFinite(meter.check('beaver1beaver').score) ? 'works' : 'broken');
        outcomes.push(await loadMeter({ model }).then(judge, (error) => error.code));
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 300 });
    expect(new Set(outcomes)).toEqual(new Set(['damaged_model', 'works']));
  });

  test('when it is missing', async () => {
    await expect(loadMeter({ model: join(folder, 'none.bin') })).rejects.toMatchObject({ code: 'invalid_option' });
  });
});
