import { expect, test } from 'vitest';
import { createMatcher } from '../../src/evaluate/rhythm/matcher.js';
import { createPaperMatcher, PAPER_GENERATIONS, staticRule } from '../../src/evaluate/rhythm/paper.js';
import { PROTOCOLS, runProtocol } from '../../src/evaluate/rhythm/protocols.js';
import { equalErrorRate } from '../../src/evaluate/rhythm/rates.js';
import { thresholdOf } from '../../src/rhythm/index.js';
import { invert } from '../../src/rhythm/statistics.js';
import { buildModel } from '../../tools/crowd/build-model.js';
import { share, simulateSet } from './typists.js';

async function scoresOf(protocol, matcher, set) {
  const found = await runProtocol(PROTOCOLS[protocol], matcher, set);
  return { owners: found.flatMap((each) => each.owners), impostors: found.flatMap((each) => each.impostors) };
}

test('a model trained on some simulated people tells others apart, at a calibrated threshold', async () => {
  const all = simulateSet(26, 16);
  const within = (accounts) => ({
    ...all,
    accounts: accounts.map((account) => ({
      ...account,
      others: accounts.filter((other) => other !== account).map(({ own }) => own),
    })),
  });
  const model = await buildModel({ sets: [within(all.accounts.slice(0, 14))], words: [] }, 1000);
  const scores = await scoresOf(
    'sign-ins',
    createMatcher({ model, generations: 20 }, 'known'),
    within(all.accounts.slice(14)),
  );
  expect(equalErrorRate(scores)).toBeLessThan(0.05);
  expect(share(scores.impostors, (score) => score >= thresholdOf('balanced', 'known'))).toBeLessThan(0.15);
  expect(share(scores.owners, (score) => score >= thresholdOf('balanced', 'known'))).toBeGreaterThan(0.9);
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
