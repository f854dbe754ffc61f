import { describe, expect, test } from 'vitest';
import { mapTimings } from '../../src/evaluate/rhythm/distortions.js';
import {
  encodeTemplate,
  enrol,
  forget,
  forgetSince,
  learn,
  refresh,
  simulateTypist,
  verify,
} from '../../src/rhythm/index.js';
import { owner, owners, share, signsIn, times } from './typists.js';

describe('enrol', () => {
  test('gives the same template for the same seed, and other genes for another', async () => {
    const { samples } = await owner(1);
    const template = await enrol(samples, { seed: 5 });
    expect(await enrol(samples, { seed: 5 })).toEqual(template);
    expect((await enrol(samples, { seed: 6 })).genes).not.toEqual(template.genes);
  });

  test('stores nothing that depends on the text', async () => {
    const { samples, type } = await owner(1);
    const [more, cohort] = [times(8, type), times(20, (i) => simulateTypist(12, { seed: 50 + i })())];
    const stored = async (text) =>
      encodeTemplate(await refresh(await learn(await enrol(samples, { text }), more, { text }), { cohort, text }));
    expect(await stored('Tr0ub4dor &3')).toEqual(await stored(undefined));
    expect(await stored('914193776100')).toEqual(await stored(undefined));
  });

  test('gives plain data', async () => {
    const { template, type } = await owner(1);
    const tries = [type()];
    expect(verify(JSON.parse(JSON.stringify(template)), tries)).toEqual(verify(template, tries));
  });

  test('lets the event loop turn while it works', async () => {
    let turned = false;
    setImmediate(() => {
      turned = true;
    });
    await owner(1, { length: 32, cohort: times(200, (seed) => simulateTypist(32, { seed })()) });
    expect(turned).toBe(true);
  });
});

describe('learn', () => {
  test('follows an owner who speeds up, which a frozen template cannot', async () => {
    const { template: frozen, type } = await owner(1);
    const at = (speed) => () => mapTimings(type(), (ms) => ms * speed);
    let template = frozen;
    for (let i = 0; i < 90; i++) template = await learn(template, [at(Math.max(0.5, 1 - i / 120))()]);
    expect(template.entries).toHaveLength(60);
    expect(template.genes).not.toEqual(frozen.genes);
    expect(signsIn(template, at(0.5))).toBe(true);
    expect(signsIn(frozen, at(0.5))).toBe(false);
  });

  test('changes neither the template nor the samples', async () => {
    const { template, type } = await owner(1);
    const samples = times(12, type);
    const before = structuredClone({ template, samples });
    await forget(await learn(template, samples, { tag: 1 }), 1);
    await refresh(template, { cohort: samples });
    expect({ template, samples }).toEqual(before);
  });

  test('skips replays and unusable entries, and remembers the rest as replays', async () => {
    const { template, type, samples } = await owner(1);
    const fresh = type();
    const learned = await learn(template, [samples[0], { ...fresh, gap: fresh.gap.map(() => null) }, fresh, fresh]);
    expect(learned.entries).toHaveLength(9);
    expect(verify(template, [fresh], { browser: 'known' }).accepted).toBe(true);
    expect(verify(learned, [fresh], { browser: 'known' }).accepted).toBe(false);
  });

  test("one entry of an intruder's neither lets them back in nor shuts the owner out", async () => {
    const people = await owners(20);
    const outcomes = [];
    for (const [i, { template, type }] of people.entries()) {
      const intruder = people.at(i - 1).type;
      const tainted = await learn(template, [intruder()]);
      outcomes.push({ owner: signsIn(tainted, type), intruder: signsIn(tainted, intruder) });
    }
    expect(share(outcomes, (each) => each.owner)).toBeGreaterThanOrEqual(0.9);
    expect(share(outcomes, (each) => each.intruder)).toBeLessThanOrEqual(0.1);
  });
});

describe('forget', () => {
  test('takes out the entries of one tag only', async () => {
    const [{ template, type }, intruder] = await owners(2);
    const honest = await learn(template, [type()], { tag: 7 });
    const tainted = await learn(honest, times(3, intruder.type), { tag: 2 ** 48 - 1 });
    expect((await forget(tainted, 2 ** 48 - 1)).entries).toEqual(honest.entries);
    expect(await forget(tainted, 8)).toBe(tainted);
  });

  test('forgetSince takes out a tag and all that came after, but not the enrolment', async () => {
    const { template, type } = await owner(1);
    const before = await learn(template, [type()], { tag: 7 });
    const after = await learn(await learn(before, [type()], { tag: 8 }), [type()], { tag: 30 });
    expect((await forgetSince(after, 8)).entries).toEqual(before.entries);
    expect((await forgetSince(after, 1)).entries).toEqual(template.entries);
    expect(await forgetSince(after, 31)).toBe(after);
  });

  test('never leaves a template empty', async () => {
    const { template, type } = await owner(1);
    const replaced = await learn(template, times(70, type), { tag: 1 });
    expect(await forget(replaced, 1)).toBe(replaced);
  });

  test.each([0, -1, 1.5, 2 ** 48])('refuses the tag %d', async (tag) => {
    const { template, type } = await owner(1);
    await expect(forget(template, tag)).rejects.toMatchObject({ code: 'invalid_option' });
    await expect(learn(template, [type()], { tag })).rejects.toMatchObject({ code: 'invalid_option' });
  });
});

describe('a cohort', () => {
  const real = times(60, (i) => simulateTypist(12, { seed: 500 + i })());
  const strangers = times(100, (i) => simulateTypist(12, { seed: 900 + i })());

  test.each([
    ['real people', real],
    ['identical fakes', real.map(() => real[0])],
    ['absurd fakes', real.map((sample) => mapTimings(sample, (ms) => (ms * 7919) % 50_000))],
    ['very quick fakes', real.map((sample) => mapTimings(sample, (ms) => 46 + (ms % 20)))],
  ])('of %s raises no score and keeps the owner in', async (_, cohort) => {
    const [plain, guarded] = [await owner(1), await owner(1, { cohort })];
    expect(guarded.template.cohort).not.toBeNull();
    for (const sample of [...strangers, ...times(20, plain.type)]) {
      expect(verify(guarded.template, [sample]).score).toBeLessThanOrEqual(verify(plain.template, [sample]).score);
    }
    expect(signsIn(guarded.template, guarded.type)).toBe(true);
  });

  test('is added by refresh, and outlives learning and a refresh with too few samples', async () => {
    const { template, type } = await owner(1);
    const refreshed = await refresh(template, { cohort: real });
    const total = (of) => strangers.reduce((sum, sample) => sum + verify(of, [sample]).score, 0);
    expect(total(refreshed)).toBeLessThan(total(await refresh(template, { cohort: [] })));
    const later = await refresh(await learn(refreshed, times(20, type)), { cohort: real.slice(0, 3) });
    expect(later.cohort).toEqual(refreshed.cohort);
  });
});
