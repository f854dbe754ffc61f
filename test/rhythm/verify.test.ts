import { describe, expect, test } from 'vitest';
import { mapTimings, withCoarseTimer, withoutHolds, withTypo } from '../../src/evaluate/rhythm/distortions.js';
import {
  decodeTemplate,
  encodeTemplate,
  enrol,
  entryProblem,
  modelImpostors,
  SCORE_RANGE,
  STRICTNESS,
  simulateTypist,
  thresholdOf,
  verify,
  verifyTries,
} from '../../src/rhythm/index.js';
import { shippedModel } from '../../src/rhythm/model.js';
import { seeded } from '../../src/rhythm/random.js';
import { verifyWith } from '../../src/rhythm/verdict.js';
import { owner, owners, share, signsIn, times } from './typists.js';

const random = seeded(1);
const VOID = { score: SCORE_RANGE.min, accepted: false };

describe('simulated owners get in and simulated strangers do not', () => {
  test.each([
    ['on a keyboard', {}],
    ['with a short password', { length: 8 }],
    ['with the longest password', { length: 256 }],
    ['with coarse timers', { change: (sample) => withCoarseTimer(sample, random) }],
    ['on a touch screen', { device: 'touch', length: 16 }],
    ['on a touch screen without holds', { device: 'touch', length: 16, change: withoutHolds }],
  ])('%s', async (_, options) => {
    const people = await owners(20, options);
    expect(share(people, ({ template, type }) => signsIn(template, type))).toBeGreaterThanOrEqual(0.85);
    const pairs = people.flatMap((victim) =>
      people.filter((other) => other !== victim).map((other) => [victim, other]),
    );
    expect(share(pairs, ([victim, other]) => signsIn(victim.template, other.type))).toBeLessThan(0.05);
  });
});

test.each([
  ['an even beat', () => 140, 10],
  ['an even beat', () => 140, 25],
  ['a pattern', (i) => 90 + ((i * 67) % 150), 10],
  ['a pattern', (i) => 90 + ((i * 67) % 150), 25],
])('a script with %s and a little jitter matches itself only (%#)', async (_, gapAt, jitter) => {
  const typing = (hold, gap) => () =>
    mapTimings({ hold: times(14, () => hold), gap: times(13, gap) }, (ms) => ms + jitter * random());
  const type = typing(60, gapAt);
  const template = await enrol(times(8, type));
  expect(share(times(40, type), (sample) => verify(template, [sample], { browser: 'known' }).accepted)).toBeGreaterThan(
    0.9,
  );
  expect(
    signsIn(
      template,
      typing(110, (i) => 380 - gapAt(i)),
    ),
  ).toBe(false);
});

describe('replays', () => {
  test.each([
    ['exact', (ms) => ms],
    ['shifted', (ms) => ms + 12],
    ['rescaled', (ms) => ms * 1.08],
    ['noisy', (ms) => ms + 8 * (random() - 0.5)],
  ])('%s ones fail at every threshold', async (_, change) => {
    const { template, samples } = await owner(1);
    for (const sample of samples) {
      expect(verify(template, [mapTimings(sample, change)], { strictness: -1000 })).toEqual(VOID);
    }
  });

  test('one with blanked timings is still a replay', async () => {
    const { template, samples } = await owner(1);
    expect(verify(template, [withTypo(samples[0], random)])).toEqual(VOID);
    expect(verify(template, [withoutHolds(samples[0])])).toEqual(VOID);
  });

  test('fresh entries are not taken for one, even with coarse timers', async () => {
    for (const { template, type } of await owners(10, { change: (sample) => withCoarseTimer(sample, random) })) {
      for (const sample of times(30, type)) expect(verify(template, [sample]).score).toBeGreaterThan(SCORE_RANGE.min);
    }
  });
});

describe('missing timings', () => {
  test('a sample without any never passes, and nor does no sample', async () => {
    const { template } = await owner(1);
    const blank = { hold: times(12, () => null), gap: times(11, () => null) };
    expect(verify(template, [blank], { strictness: -1000 })).toEqual(VOID);
    expect(verify(template, [])).toEqual(VOID);
  });

  test('a corrected typo, or a last key that was still down, signs in', async () => {
    const people = await owners(20);
    const spoil = (sample) => withTypo({ ...sample, hold: sample.hold.with(-1, null) }, random);
    expect(share(people, ({ template, type }) => signsIn(template, () => spoil(type())))).toBeGreaterThanOrEqual(0.9);
  });

  test('blanking lowers the scores of those who come close', async () => {
    for (const { template, type } of await owners(10)) {
      const sample = type();
      const blanked = { hold: sample.hold.map((ms, i) => (i % 3 ? ms : null)), gap: sample.gap };
      expect(verify(template, [blanked]).score).toBeLessThan(verify(template, [sample]).score);
    }
  });
});

describe('pooling', () => {
  test("a stranger's try weighs on the next one", async () => {
    const [a, b] = await owners(2);
    const sample = a.type();
    expect(verify(a.template, [b.type(), sample]).score).toBeLessThan(verify(a.template, [sample]).score);
  });

  test('sending a try again adds nothing, and a void try neither helps nor harms a later one', async () => {
    const { template, type, samples } = await owner(1);
    const [first, second] = times(2, type);
    expect(verify(template, [first, second, first])).toEqual(verify(template, [first, second]));
    expect(verify(template, [samples[0], first])).toEqual(verify(template, [first]));
    expect(verify(template, [first, samples[0]])).toEqual(VOID);
  });

  test('tries on different templates give their mean', async () => {
    const [password, phrase] = [await owner(1), await owner(2, { length: 30, device: 'touch' })];
    const tries = [password, phrase].map(({ template, type }) => ({ template, sample: type() }));
    const [a, b] = tries.map((each) => verifyTries([each]).score);
    expect(verifyTries(tries).score).toBeCloseTo((a + b) / 2, 9);
  });

  test('copies of one template pool as that template', async () => {
    const { template, type } = await owner(1);
    const samples = times(3, type);
    const tries = samples.map((sample) => ({ template: decodeTemplate(encodeTemplate(template)), sample }));
    expect(verifyTries(tries)).toEqual(verify(template, samples));
  });
});

test('strictness is a preset or a threshold, and anything else is refused', async () => {
  const { template, type } = await owner(1);
  const tries = [type()];
  const { score } = verify(template, tries);
  expect(verify(template, tries, { strictness: score - thresholdOf() - 0.01 }).accepted).toBe(true);
  expect(verify(template, tries, { strictness: score - thresholdOf() + 0.01 }).accepted).toBe(false);
  expect(thresholdOf('strict', 'known') - thresholdOf('balanced', 'known')).toBe(STRICTNESS.strict);
  expect(STRICTNESS.relaxed < STRICTNESS.balanced && STRICTNESS.balanced < STRICTNESS.strict).toBe(true);
  for (const strictness of ['loose', 'constructor', Number.NaN, null]) {
    expect(() => verify(template, tries, { strictness })).toThrow(expect.objectContaining({ code: 'invalid_option' }));
  }
});

test('a browser is known or new, and new unless it is said', async () => {
  const { template, type } = await owner(1);
  const tries = [type()];
  expect(verify(template, tries)).toEqual(verify(template, tries, { browser: 'new' }));
  expect(() => verify(template, tries, { browser: 'old' })).toThrow(
    expect.objectContaining({ code: 'invalid_option' }),
  );
});

test('a new browser asks more of a short text than of a long one, and a known one does not', async () => {
  const model = shippedModel();
  const without = structuredClone(model);
  for (const calibration of Object.values(without.calibrations)) calibration.shortOffset = 0;
  async function marginAt(length, browser) {
    const { template, type } = await owner(1, { length });
    const tries = [{ template, sample: type() }];
    return verifyWith(without, tries, { browser }).score - verifyWith(model, tries, { browser }).score;
  }
  expect(await marginAt(10, 'new')).toBeGreaterThan(0.5);
  expect([await marginAt(17, 'new'), await marginAt(10, 'known')]).toEqual([0, 0]);
});

test('entryProblem names what is wrong with an entry', () => {
  const [first, second] = times(2, simulateTypist(12, { seed: 1 }));
  expect(entryProblem(second, [first])).toBeUndefined();
  expect(
    entryProblem(
      mapTimings(first, (ms) => ms + 5),
      [second, first],
    ),
  ).toBe('duplicate');
  expect(entryProblem({ ...first, gap: first.gap.map((ms, i) => (i < 8 ? null : ms)) }, [])).toBe('too_few_timings');
  expect(entryProblem(withoutHolds(first), [])).toBe('too_few_timings');
  expect(entryProblem(withoutHolds(first), [], { device: 'touch' })).toBeUndefined();
});

test('modelled impostors follow their seed; scripts beat people, and a new browser stops more of both', async () => {
  const people = await owners(10);
  const scoresOf = (options) => people.flatMap(({ template }) => modelImpostors(template, { count: 200, ...options }));
  expect(scoresOf({ seed: 1 })).toHaveLength(2000);
  expect(scoresOf({ seed: 1 })).toEqual(scoresOf({ seed: 1, browser: 'new', attacker: 'person' }));
  expect(scoresOf({ seed: 2 })).not.toEqual(scoresOf({ seed: 1 }));
  const letIn = (browser, attacker) =>
    share(scoresOf({ seed: 1, browser, attacker }), (score) => score >= thresholdOf('balanced', browser));
  expect(letIn('known', 'person')).toBeLessThan(0.08);
  expect(letIn('known', 'script')).toBeGreaterThan(letIn('known', 'person'));
  expect(letIn('new', 'person')).toBeLessThan(letIn('known', 'person'));
  expect(letIn('new', 'script')).toBeLessThan(letIn('known', 'script'));
  expect(() => scoresOf({ seed: 1, attacker: 'robot' })).toThrow(expect.objectContaining({ code: 'invalid_option' }));
});
