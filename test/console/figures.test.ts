import { describe, expect, it } from 'vitest';
import { curvesOf, eerOf } from '../../src/admin/rates/curves.js';
import { farCurve, farInForce } from '../../src/admin/rates/false-accepts.js';
import { figureOf } from '../../src/admin/rates/figure.js';
import { thresholdOf } from '../../src/rhythm/index.js';
import { normal, seeded } from '../../src/rhythm/random.js';
import { binOf, CLUSTERS } from '../../src/store/daily-stats.js';

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const share = (list) => list.filter(Boolean).length / list.length;

/** Scores are given as the highest strictness that each passes. */
const trial = (scores, fields = {}) => ({
  ...{ text: 'password', attacker: 'person', browser: 'new', threshold: null, createdAt: 0, typists: [] },
  scores: scores.map((score) => score + thresholdOf(0, 'new')),
  ...fields,
});
const farAt = (trials, strictness) => farCurve(trials, 'new')(strictness);
const MEASURED = { text: 'phrase', attacker: 'other_user' };

describe('intervals', () => {
  it("are Wilson's where every trial is its own cluster", () => {
    const figure = figureOf(
      'model',
      times(1000, (i) => ({ events: i < 100 ? 1 : 0, count: 1 })),
    );
    expect(figure).toMatchObject({ rate: 0.1, count: 1000, events: 100, tooFew: false });
    expect(figure.low).toBeCloseTo(0.0829, 3);
    expect(figure.high).toBeCloseTo(0.1202, 3);
  });

  it('say "too few" of few trials, and of many trials from few accounts', () => {
    expect(figureOf('model', [])).toMatchObject({ rate: null, count: 0, low: 0, high: 1, tooFew: true });
    const few = times(20, () => ({ events: 0, count: 1 }));
    expect(figureOf('model', few)).toMatchObject({ tooFew: true, needs: { count: 30, accounts: 5 } });
    const one = figureOf('model', [{ events: 50, count: 5000 }]);
    expect(one.tooFew).toBe(true);
    expect(one.high).toBeGreaterThan(0.5);
  });

  it('cover the true rate when a few accounts make most of the events', () => {
    const random = seeded(1);
    const covered = times(500, () => {
      const accounts = times(40, () => {
        const chance = random() < 0.15 ? 0.25 : 0.01;
        const count = 10 + Math.floor(80 * random());
        return { count, events: times(count, () => random() < chance).filter(Boolean).length };
      });
      const { low, high } = figureOf('completed', accounts);
      const truth = 0.15 * 0.25 + 0.85 * 0.01;
      return low <= truth && truth <= high;
    });
    expect(share(covered)).toBeGreaterThan(0.92);
  });

  it('cover the true FAR when both templates and typists differ', () => {
    const random = seeded(2);
    const covered = times(300, () => {
      const knack = times(20, () => normal(random));
      const trials = times(60, () => {
        const ease = normal(random);
        const scores = knack.map((each) => (each + ease + normal(random)) / Math.sqrt(3));
        return trial(scores, { ...MEASURED, typists: knack.map((_, i) => `typist ${i}`) });
      });
      const { low, high } = farAt(trials, 1.645).measured;
      return low <= 0.05 && 0.05 <= high;
    });
    expect(share(covered)).toBeGreaterThan(0.92);
  });
});

describe('the FAR in force', () => {
  const typists = times(20, (i) => `typist ${i}`);
  const passedBy = (some, createdAt) =>
    trial(
      typists.map((_, i) => (some.includes(i) ? 1 : -1)),
      { ...MEASURED, typists, createdAt },
    );
  const regulars = times(30, (i) => passedBy(i % 7 === 1 ? [i % 20] : [], i));
  const YEAR = 365 * 86_400_000;

  it('says so when a flood of odd typists thins it out, also once they are no longer new', () => {
    const before = farInForce(regulars, 'new', 0, YEAR).measured;
    const flooded = [...regulars, ...times(100, () => passedBy([], YEAR))];
    expect(farInForce(flooded, 'new', 0, YEAR).measured.without).toEqual({ accounts: 'new', rate: before.rate });
    const { without } = farInForce(flooded, 'new', 0, 2 * YEAR).measured;
    expect(without.accounts).toBe('newer');
    expect(without.rate / before.rate).toBeGreaterThan(0.8);
  });

  it('says so when a few accounts make most of it, and not when all are alike', () => {
    const alike = times(30, (i) => passedBy([i % 20], i));
    expect(farInForce(alike, 'new', 0, YEAR).measured.without).toBeUndefined();
    const open = times(3, (i) => passedBy([...typists.keys()], i));
    expect(farInForce([...alike, ...open], 'new', 0, YEAR).measured.without).toBeDefined();
  });

  it('takes the easier text for a person', () => {
    const passwords = times(30, () => trial(times(10, (i) => (i < 4 ? 1 : -1))));
    expect(farInForce([...regulars, ...passwords], 'new', 0, YEAR).person).toMatchObject({
      rate: 0.4,
      source: 'model',
    });
  });
});

describe('curves', () => {
  /** Sign-ins that stop at the first pooled score to reach the threshold, as real ones do. */
  function play(threshold) {
    const random = seeded(3);
    return times(8000, (i) => {
      const level = 3 + 1.5 * normal(random);
      let [total, tries, score] = [0, 0, -Infinity];
      for (const entry of times(3, () => level + 1.5 * normal(random))) {
        if (score >= threshold) break;
        total += entry;
        score = Math.max(score, total / ++tries);
      }
      const matched = score >= threshold ? 1 : 0;
      const clusters = times(CLUSTERS, (cluster) => (cluster === i % CLUSTERS ? 1 : 0));
      const facts = {
        outcome: matched ? 'match' : 'code',
        monitor: 0,
        browser: i % 3 ? 'known' : 'new',
        tries,
        matched,
        label: null,
      };
      return { ...facts, clusters, bins: [1], firstBin: binOf(score + thresholdOf(0, facts.browser)) };
    });
  }
  const frrOf = (threshold) => share(play(threshold).map(({ matched }) => !matched));
  const random = seeded(4);
  const trials = times(50, () => trial(times(100, () => 2 * normal(random) - 2)));
  const inKnown = trials.map((each) => ({
    ...each,
    browser: 'known',
    scores: each.scores.map((score) => score - thresholdOf(0, 'new') + thresholdOf(2, 'known')),
  }));
  const curves = curvesOf(play(0), [...trials, ...inKnown], 0);
  const at = (threshold) => curves.points.find((point) => point.threshold === threshold);

  it('give the exact FRR at and below the threshold in force', () => {
    expect(at(0).frr.rate).toBeCloseTo(frrOf(0), 10);
    expect(at(-1).frr.rate).toBeCloseTo(frrOf(-1), 10);
  });

  it('foretell the FRR above it, where owners would have had more tries', () => {
    for (const threshold of [1, 2]) {
      const [{ rate, low, high }, truth] = [at(threshold).frr, frrOf(threshold)];
      expect(Math.abs(rate / truth - 1)).toBeLessThan(1 / 3);
      expect(low).toBeLessThan(truth);
      expect(high).toBeGreaterThan(truth);
    }
  });

  it('cross at the EER, which sets owners against thieves in the same kind of browser', () => {
    const { rate, threshold, low, high, far } = eerOf(curves, inKnown);
    expect(far).toBe('modelled');
    expect(farCurve(inKnown, 'known')(threshold).modelled.rate).toBeCloseTo(rate, 2);
    expect(Math.abs(rate / frrOf(threshold) - 1)).toBeLessThan(1 / 3);
    expect([low < rate, rate < high]).toEqual([true, true]);
    expect(eerOf(curvesOf(play(0), trials, 0), trials)).toBeNull();
  });
});
