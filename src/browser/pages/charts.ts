import type { Sample } from '../../rhythm/index.js';
import { svg } from './dom.js';

const WIDTH = 400;
const ROW = 30;
const KEY_HEIGHT = 14;
const NARROWEST_KEY = 5;
/** Drawn in place of a timing that is missing. */
const USUAL = { hold: 70, gap: 200 };
/** One long pause would squeeze everything else into a corner. */
const LONGEST_DRAWN_MS = 1000;
const SHORTEST_AXIS_MS = 2000;

interface Mark {
  start: number;
  length: number;
  spoiled: boolean;
}

function marksOf({ hold, gap }: Sample): Mark[] {
  let start = 0;
  return hold.map((held, i) => {
    if (i > 0) start += Math.min(gap[i - 1] ?? USUAL.gap, LONGEST_DRAWN_MS);
    return { start, length: Math.min(held ?? USUAL.hold, LONGEST_DRAWN_MS), spoiled: gap[i - 1] === null };
  });
}

/** Draws a row for each entry on one time axis. The first `done` rows are complete, even if their samples are gone. */
export function drawRhythm(chart: SVGElement, samples: (Sample | undefined)[], done: number): void {
  const rows = samples.map((sample) => (sample ? marksOf(sample) : []));
  const axis = Math.max(SHORTEST_AXIS_MS, ...rows.flat().map(({ start, length }) => start + length));
  const scale = (WIDTH - NARROWEST_KEY) / axis;

  const shapes = rows.flatMap((marks, row) => {
    const y = (row + 0.5) * ROW;
    const keys = marks.map(({ start, length, spoiled }) =>
      svg('rect', {
        class: spoiled ? 'chart-key spoiled' : 'chart-key',
        x: start * scale,
        y: y - KEY_HEIGHT / 2,
        width: Math.max(NARROWEST_KEY, length * scale),
        height: KEY_HEIGHT,
        rx: 3.5,
      }),
    );
    const track = svg('path', { class: row < done ? 'chart-track filled' : 'chart-track', d: `M1 ${y}H${WIDTH - 1}` });
    return [track, ...keys];
  });
  chart.setAttribute('viewBox', `0 0 ${WIDTH} ${rows.length * ROW}`);
  chart.replaceChildren(...shapes);
}

/** The gain at the top of the chart. The caption in messages.json names it. */
const FULL_GAIN = 0.1;

/** Draws each generation's gain over neutral genes. The scale is fixed, so a small gain looks small. */
export function drawEvolution(chart: SVGElement, fitness: number[]): void {
  const [height, margin] = [110, 12];
  const points = fitness.map((value, generation) => {
    const rise = Math.min(1, value / FULL_GAIN);
    return `${(generation * WIDTH) / Math.max(1, fitness.length - 1)} ${height - margin - rise * (height - 2 * margin)}`;
  });
  const line = `M${points.join('L')}`;
  chart.setAttribute('viewBox', `0 0 ${WIDTH} ${height}`);
  chart.replaceChildren(
    svg('path', { class: 'chart-area', d: `${line}V${height}H0z` }),
    svg('path', { class: 'chart-line', d: line, pathLength: 1 }),
  );
}
