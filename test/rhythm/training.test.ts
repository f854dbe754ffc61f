import { expect, test } from 'vitest';
import { PROTOCOLS, runProtocol } from '../../src/evaluate/rhythm/protocols.js';
import { equalErrorRate } from '../../src/evaluate/rhythm/rates.js';
import { evolve } from '../../src/rhythm/genetic.js';
import { createMatcher } from '../../src/rhythm/matcher.js';
import { startPace } from '../../src/rhythm/pace.js';
import { createPaperMatcher, PAPER_GENERATIONS, staticRule } from '../../src/rhythm/paper.js';
import { seeded } from '../../src/rhythm/random.js';
import { invert } from '../../src/rhythm/statistics.js';
import { buildModel } from '../../tools/crowd/build-model.js';
import { share, simulateSet } from './typists.js';

async function scoresOf(protocol, matcher, set) {
  const found = await runProtocol(PROTOCOLS[protocol], matcher, set);
  return { owners: found.flatMap((each) => each.owners), impostors: found.flatMap((each) => each.impostors) };
}

test('a model trained on some simulated people tells others apart, at a calibrated threshold', async () => {
  const all = simulateSet(32, 30);
  const within = (accounts) => ({
    ...all,
    accounts: accounts.map((account) => ({
      ...account,
      others: accounts.filter((other) => other !== account).map(({ own }) => own),
    })),
  });
  const model = buildModel([within(all.accounts.slice(0, 20))], 1500);
  const scores = await scoresOf('sign-ins', createMatcher({ model, generations: 20 }), within(all.accounts.slice(20)));
  expect(equalErrorRate(scores)).toBeLessThan(0.05);
  expect(share(scores.impostors, (score) => score >= 0)).toBeLessThan(0.15);
  expect(share(scores.owners, (score) => score >= 0)).toBeGreaterThan(0.9);
});

test('the GA climbs from a random start to near a known best', async () => {
  const best = [90, -60, 0, 30, -120, 10];
  const rate = (genes) => -best.reduce((sum, gene, i) => sum + Math.abs(gene - genes[i]), 0);
  const { genes, fitness } = await evolve(6, rate, { generations: 60, random: seeded(1), pace: startPace() });
  expect(fitness[0]).toBeLessThan(-100);
  expect(rate(genes)).toBe(fitness.at(-1));
  expect(rate(genes)).toBeGreaterThan(-12);
});

test("the paper's GA beats its generation 0, and its static rule beats chance", async () => {
  const set = simulateSet(14, 10);
  const eerOf = async (matcher) => equalErrorRate(await scoresOf('alternate', matcher, set));
  expect(await eerOf(createPaperMatcher(PAPER_GENERATIONS))).toBeLessThan(await eerOf(createPaperMatcher(0)));
  expect(await eerOf(staticRule)).toBeLessThan(0.25);
});

test('invert gives the inverse', () => {
  const matrix = Float64Array.of(2, -1, 0, -1, 2, -1, 0, -1, 2);
  invert(matrix, 3);
  expect([...matrix]).toEqual([3, 2, 1, 2, 4, 2, 1, 2, 3].map((quarters) => expect.closeTo(quarters / 4, 12)));
});
