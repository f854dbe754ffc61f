import uPlot from 'uplot';
import { type Dimension, KINDS } from './kinds.js';

type Values = (number | null)[];

interface Line {
  /** Picks the colour: the style sheet's `--keygait-series-NAME`. */
  series: string;
  label: string;
  /** Ascending. */
  x: number[];
  y: Values;
  low?: Values;
  high?: Values;
}

/** What a page gives in `data-chart`. */
interface Chart {
  kind: string;
  xLabel: string;
  yLabel?: string;
  mark?: { x: number; label: string };
  lines: Line[];
}

const HEIGHT = 260;
/** Lines differ in more than colour. */
const DASHES: Record<string, number[]> = { measured: [7, 4], person: [7, 4], script: [2, 3], abandoned: [2, 3] };

/** A canvas knows nothing of style sheets, so colours are looked up each time that it is drawn. */
const colour = (name: string): string => getComputedStyle(document.body).getPropertyValue(`--keygait-${name}`);
const tint = (name: string): string => `color-mix(in srgb, ${colour(name)} 14%, transparent)`;
const fontOf = (pixels: number): string => `${pixels}px ${getComputedStyle(document.body).fontFamily}`;

function axisOf({ tick, axis }: Dimension, label: string | undefined, size: number): uPlot.Axis {
  return {
    ...(label && { label, labelFont: fontOf(12), labelSize: 20 }),
    size,
    font: fontOf(12),
    stroke: () => colour('muted'),
    grid: { stroke: () => colour('border'), width: 1 },
    ticks: { show: false },
    values: (_plot, splits) => splits.map(tick),
    ...axis,
  };
}

function drawMark(plot: uPlot, { x, label }: NonNullable<Chart['mark']>): void {
  const { ctx, bbox } = plot;
  const [left, pixel] = [Math.round(plot.valToPos(x, 'x', true)), uPlot.pxRatio];
  if (left < bbox.left || left > bbox.left + bbox.width) return;
  ctx.save();
  Object.assign(ctx, {
    fillStyle: colour('muted'),
    font: fontOf(12 * pixel),
    textAlign: 'center',
    textBaseline: 'bottom',
  });
  ctx.fillRect(left, bbox.top, pixel, bbox.height);
  ctx.fillText(label, left, bbox.top - 2 * pixel);
  ctx.restore();
}

/** Draws the chart that an element describes, and keeps it fitted to the element and to the colour scheme. */
export function drawChart(element: HTMLElement): uPlot {
  const { kind, xLabel, yLabel, mark, lines }: Chart = JSON.parse(element.dataset.chart!);
  const { x, y, line: look, filled } = KINDS[kind]!;
  const shown =
    (format: Dimension['value']): uPlot.Series.Value =>
    (_plot, value) =>
      value === null ? '–' : format(value);
  const banded = lines.filter(({ low, high }) => low && high);
  const edge: uPlot.Series = { width: 0, points: { show: false }, class: 'edge' };
  const data = uPlot.join([
    ...lines.map((line): uPlot.AlignedData => [line.x, line.y]),
    ...banded.map((line): uPlot.AlignedData => [line.x, line.high!, line.low!]),
  ]);

  const options: uPlot.Options = {
    width: element.clientWidth,
    height: HEIGHT,
    padding: [18, 18, 0, 0],
    scales: { x: { time: false, ...x.scale }, y: { ...y.scale } },
    axes: [axisOf(x, xLabel, 28), axisOf(y, yLabel, 56)],
    cursor: { y: false, drag: { x: false }, points: { size: (_plot, i) => (i > lines.length ? 0 : 7) } },
    legend: { markers: { width: 0, fill: (_plot, i) => `var(--keygait-series-${lines[i - 1]?.series})` } },
    series: [
      { label: xLabel, value: shown(x.value) },
      ...lines.map(({ series, label }) => ({
        label,
        value: shown(y.value),
        width: 2,
        points: { show: false },
        dash: (DASHES[series] ?? []).map((length) => length * uPlot.pxRatio),
        stroke: () => colour(`series-${series}`),
        ...(filled && { fill: () => tint(`series-${series}`) }),
        ...look,
      })),
      ...banded.flatMap(() => [{ ...edge }, { ...edge }]),
    ],
    bands: banded.map(({ series }, i) => ({
      series: [lines.length + 2 * i + 1, lines.length + 2 * i + 2],
      fill: () => tint(`series-${series}`),
    })),
    hooks: { draw: [(plot) => mark && drawMark(plot, mark)] },
  };
  const plot = new uPlot(options, data, element);
  new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: HEIGHT })).observe(element);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => plot.redraw(true, true));
  return plot;
}
