import { expect, test } from 'vitest';
import { estimateNistBits } from '../../src/evaluate/meter/estimators.js';
import { correlateRanks, measureDivergence, scoreGoodness } from '../../src/evaluate/meter/statistics.js';

test('the divergence is that of the smoothed shares', () => {
  expect(measureDivergence([5, 5], [5, 5])).toBe(0);
  expect(measureDivergence([1, 0], [0, 1])).toBeCloseTo(0.5 * Math.log(3));
});

test('the goodness score is negative unless the divergences fall in order', () => {
  expect([scoreGoodness(4, 3, 2), scoreGoodness(3, 4, 2)]).toEqual([24, -24]);
});

test('rank correlation is the textbook one, and a weight is a repeat', () => {
  expect(correlateRanks([1, 2, 3, 4, 5], [20, 10, 40, 30, 50], [1, 1, 1, 1, 1])).toBeCloseTo(0.8);
  expect(correlateRanks([1, 2, 3], [2, 1, 3], [3, 1, 1])).toBeCloseTo(
    correlateRanks([1, 1, 1, 2, 3], [2, 2, 2, 1, 3], [1, 1, 1, 1, 1]),
  );
});

test("NIST's estimate gives 18, 24 and 30 bits for eight characters, as its rules are met", () => {
  expect([
    estimateNistBits('password', true),
    estimateNistBits('kzqvhwmd', false),
    estimateNistBits('Kzqvhwm7', false),
  ]).toEqual([18, 24, 30]);
});
