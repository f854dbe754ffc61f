import { expect, test } from 'vitest';
import { mapTimings } from '../../src/evaluate/rhythm/distortions.js';
import { evolveAgainstCohort, evolveAgainstCrowd } from '../../src/rhythm/evolution.js';
import { evolve } from '../../src/rhythm/genetic.js';
import { simulateTypist } from '../../src/rhythm/index.js';
import { shippedModel } from '../../src/rhythm/model.js';
import { startPace } from '../../src/rhythm/pace.js';
import { fitProfile } from '../../src/rhythm/profile.js';
import { normal, seeded } from '../../src/rhythm/random.js';
import { mean } from '../../src/rhythm/statistics.js';
import { timingsOf } from '../../src/rhythm/timings.js';
import { estimateTypical } from '../../src/rhythm/typical.js';
import { owners, times } from './typists.js';

const run = (size, rate) => evolve(size, rate, { generations: 60, random: seeded(1), pace: startPace() });
const read = (sample) => timingsOf(sample, 12);

function breeding(profiled, own = profiled) {
  const model = shippedModel();
  const typical = estimateTypical(model.text, undefined, 12, 'keyboard');
  const profile = fitProfile(profiled.map(read), 'keyboard');
  return { model, profile, entries: own.map(read), typical, generations: 60, random: seeded(1), pace: startPace() };
}

test('the GA climbs from neutral to near a known best', async () => {
  const best = [90, -60, 0, 30, -120, 10];
  const rate = (genes) => -best.reduce((sum, gene, i) => sum + Math.abs(gene - genes[i]), 0);
  const { genes, fitness } = await run(6, rate);
  expect(fitness[0]).toBe(-310);
  expect(rate(genes)).toBe(fitness.at(-1));
  expect(rate(genes)).toBeGreaterThan(-12);
});

test('the GA stays neutral where every change is for the worse', async () => {
  const { genes } = await run(127, (each) => -each.reduce((sum, gene) => sum + Math.abs(gene), 0));
  expect(genes).toEqual(times(127, () => 0));
});

test.each([8, 24, 31])(
  'at %i characters, fitness is a gain over neutral that differs between owners',
  async (length) => {
    const curves = (await owners(8, { length })).map(({ template }) => template.fitness);
    for (const fitness of curves) {
      expect(fitness).toHaveLength(61);
      expect(fitness[0]).toBe(0);
      expect(fitness).toEqual(fitness.toSorted((a, b) => a - b));
    }
    expect(new Set(curves.map((fitness) => fitness.at(-1))).size).toBeGreaterThan(5);
  },
);

test("the owner's entries count: ones that match each other less well get a kinder margin", async () => {
  const random = seeded(1);
  const steady = times(12, simulateTypist(12, { seed: 1 }));
  const erratic = steady.map((sample) => mapTimings(sample, (ms) => ms * Math.exp(0.5 * normal(random))));
  const margin = async (own) => (await evolveAgainstCrowd(breeding(steady, own))).genes[0];
  expect(await margin(erratic)).toBeGreaterThan((await margin(steady)) + 5);
});

test('the rivals count: a cohort that types like the owner gets a stricter margin', async () => {
  const type = simulateTypist(12, { seed: 1 });
  const own = times(8, type);
  const neutral = times(47, () => 0);
  const margin = async (cohort) => (await evolveAgainstCohort(breeding(own), neutral, cohort.map(read))).genes[0];
  const unlike = times(30, (i) => simulateTypist(12, { seed: 50 + i })());
  expect(await margin(times(30, type))).toBeLessThan((await margin(unlike)) - 5);
});

test('modelled rivals count: a crowd that types like the owner gets a stricter margin', async () => {
  const usual = breeding(times(8, simulateTypist(12, { seed: 1 })));
  const likeOwner = { sharedLevel: 1, sharedPattern: 1, strangerLevelSpread: 0, strangerPatternSpread: 0 };
  const keyboard = usual.model.populations.keyboard.map((kind) => ({ ...kind, ...likeOwner }));
  const alike = { ...usual, model: { ...usual.model, populations: { keyboard } }, random: seeded(1) };
  const margin = async (of) => (await evolveAgainstCrowd(of)).genes[0];
  expect(await margin(alike)).toBeLessThan((await margin(usual)) - 5);
});

test('each timing counts: the one that alone tells the cohort from the owner gains weight', async () => {
  const gains = [];
  for (let seed = 1; seed <= 10; seed++) {
    const type = simulateTypist(12, { seed });
    const late = ({ hold, gap }) => ({ hold, gap: gap.with(seed, 3 * gap[seed]) });
    const cohort = times(30, () => read(late(type())));
    const neutral = times(47, () => 0);
    const [, ...weights] = (await evolveAgainstCohort(breeding(times(8, type)), neutral, cohort)).genes;
    gains.push(weights[2 * seed + 1] - mean(weights));
  }
  expect(mean(gains)).toBeGreaterThan(3);
});
