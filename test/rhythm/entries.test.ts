import { describe, expect, test } from 'vitest';
import { mapTimings, withCoarseTimer, withoutHolds } from '../../src/evaluate/rhythm/distortions.js';
import { cameClose, enrol, entryProblem, isSteady, isTyped, simulateTypist, verify } from '../../src/rhythm/index.js';
import { seeded } from '../../src/rhythm/random.js';
import { owners, share, times } from './typists.js';

const random = seeded(1);
const between = (low, high) => () => low + (high - low) * random();
const entry = (length, hold, gap) => ({ hold: times(length, hold), gap: times(length - 1, gap) });
const people = (device) => times(200, (seed) => simulateTypist(12, { seed, device })());

describe('isTyped', () => {
  test.each([
    ['Auto-Type', entry(14, between(1, 4), between(15, 30))],
    ['Auto-Type on a short password', entry(6, between(1, 4), between(15, 30))],
    ['Auto-Type that is slowed down', entry(14, between(1, 4), between(100, 250))],
    ['keys with no delay', entry(14, between(0, 2), between(0, 3))],
    ['a burst with long holds', entry(14, between(20, 60), between(20, 40))],
    ['a fixed delay', entry(14, between(59, 62), between(119, 123))],
    ['a timer of 100 ms', mapTimings(people()[0], (ms) => 100 * Math.round(ms / 100))],
  ])('is false for %s, which neither enrols nor passes', async (_, sample) => {
    expect(isTyped(sample)).toBe(false);
    expect(entryProblem(sample, [])).toBe('not_typed');
    await expect(enrol([sample])).rejects.toMatchObject({ code: 'invalid_sample' });
    const template = await enrol(times(4, simulateTypist(sample.hold.length, { seed: 1 })));
    expect(verify(template, [sample], { strictness: -1000 }).accepted).toBe(false);
  });

  test('is false for Auto-Type that stalled once, and for a burst on a touch screen', () => {
    const sample = entry(14, between(1, 4), between(15, 30));
    expect(isTyped({ hold: sample.hold.with(3, 90), gap: sample.gap.with(3, 400) })).toBe(false);
    expect(isTyped(withoutHolds(sample), { device: 'touch' })).toBe(false);
  });

  test.each([
    ['as they are', 'keyboard', (sample) => sample],
    ['with a timer of 16.7 ms', 'keyboard', (sample) => withCoarseTimer(sample, random)],
    ['a quarter quicker', 'keyboard', (sample) => mapTimings(sample, (ms) => ms * 0.8)],
    ['with half the keys stalled', 'keyboard', ({ hold, gap }) => ({ hold: hold.fill(1, 6), gap: gap.fill(1, 6) })],
    ['with no holds', 'touch', withoutHolds],
    ["with a phone's instant holds", 'touch', ({ hold, gap }) => ({ hold: hold.fill(2), gap })],
  ])('is true for simulated people %s', (_, device, change) => {
    expect(people(device).filter((sample) => !isTyped(change(sample), { device }))).toEqual([]);
  });
});

describe('isSteady', () => {
  test.each(['keyboard', 'touch'])('passes 4 entries of one simulated person on %s', (device) => {
    const enrolments = times(100, (seed) => times(4, simulateTypist(12, { seed, device })));
    expect(share(enrolments, (samples) => isSteady(samples, { device }))).toBeGreaterThanOrEqual(0.97);
  });

  test.each([4, 8])('refuses %i entries that are unlike each other', (count) => {
    const scattered = times(100, () => times(count, () => entry(12, between(40, 200), between(60, 600))));
    const mixed = times(100, (n) => times(count, (i) => simulateTypist(12, { seed: 10 * n + i })()));
    expect(share(scattered, (samples) => isSteady(samples))).toBeLessThanOrEqual(0.05);
    expect(share(mixed, (samples) => isSteady(samples))).toBeLessThanOrEqual(0.15);
  });

  test('passes an owner who fumbled one entry, once they have given more', () => {
    const enrolments = times(100, (seed) => [
      entry(12, between(40, 200), between(60, 900)),
      ...times(6, simulateTypist(12, { seed })),
    ]);
    expect(share(enrolments, (samples) => isSteady(samples))).toBeGreaterThanOrEqual(0.95);
  });
});

test("cameClose takes some of an owner's misses, and hardly any of a stranger's", async () => {
  const accounts = await owners(20);
  const close = { owner: [], stranger: [] };
  for (const [i, { template, type }] of accounts.entries()) {
    const misses = (samples) => samples.filter((sample) => !verify(template, [sample], { browser: 'known' }).accepted);
    const tired = times(30, () => mapTimings(type(), (ms) => ms * between(0.8, 1.3)()));
    const strangers = accounts.toSpliced(i, 1).map((other) => other.type());
    close.owner.push(...misses(tired).map((sample) => cameClose(template, sample)));
    close.stranger.push(...misses(strangers).map((sample) => cameClose(template, sample)));
  }
  expect(share(close.owner, Boolean)).toBeGreaterThan(0.2);
  expect(share(close.stranger, Boolean)).toBeLessThan(0.02);
});
