import uPlot from 'uplot';
import { day, decimal, percent, roundPercent } from './format.js';

export interface Dimension {
  /** For a value under the pointer, and for a tick. */
  value(value: number): string;
  tick(value: number): string;
  scale?: uPlot.Scale;
  axis?: uPlot.Axis;
}

interface Kind {
  x: Dimension;
  y: Dimension;
  line?: uPlot.Series;
  filled?: true;
}

const DAY_SECONDS = 86_400;
const WHOLE_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5, 2e5, 5e5, 1e6, 1e7];
const fromZero = (least: number): uPlot.Scale => ({ range: (_plot, _min, max) => [0, Math.max(least, 1.1 * max)] });

const plain: Dimension = { value: decimal, tick: decimal };
const whole: Dimension = { ...plain, axis: { incrs: WHOLE_STEPS } };
const share: Dimension = { value: percent, tick: roundPercent, scale: fromZero(0.01) };
const logShare: Dimension = {
  ...share,
  scale: { distr: 3, range: [0.001, 1] },
  axis: { splits: [0.001, 0.01, 0.1, 1], filter: (_plot, splits) => splits },
};
const days: Dimension = {
  value: day,
  tick: day,
  // From the data itself: uPlot widens the range of a single day to years before it asks.
  scale: { range: ({ data: [x] }) => [x[0]! - DAY_SECONDS / 2, x[x.length - 1]! + DAY_SECONDS / 2] },
  axis: { incrs: WHOLE_STEPS.map((step) => step * DAY_SECONDS), space: 70 },
};
const dotted: uPlot.Series = { points: { show: true, size: 4 } };

export const KINDS: Record<string, Kind> = {
  rates: { x: plain, y: { ...share, scale: { range: [0, 0.6] } } },
  det: { x: logShare, y: logShare, line: { spanGaps: true } },
  scores: { x: plain, y: share, filled: true, line: { paths: uPlot.paths.stepped!({ align: 1 }), width: 1.5 } },
  dailyRates: { x: days, y: share, line: dotted },
  dailyCounts: { x: days, y: { ...whole, scale: fromZero(5) }, line: dotted },
  fitness: { x: whole, y: plain },
};
