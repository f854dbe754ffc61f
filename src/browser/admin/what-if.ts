import type uPlot from 'uplot';
import type { BrowserPoint, Point } from '../../admin/rates/curves.js';
import type { Browser } from '../../rhythm/index.js';
import { byId } from '../pages/dom.js';
import { decimal, percent } from './format.js';

/** Writes each rate at a point into its cell, and gives the same in words. */
function showRates(table: HTMLElement, point: Point | undefined): string[] {
  const { tooFew = '', offChart = '', bounds = '', needs = '', needsFar = '', rough = '' } = table.dataset;
  return Array.from(table.querySelectorAll<HTMLElement>('[data-series]'), (figure) => {
    const { browser, series, label } = figure.dataset;
    const range = point?.[browser as Browser][series as keyof BrowserPoint];
    const rate = range ? percent(range.rate) : point ? tooFew : offChart;
    const between = range && bounds.replace('{low}', percent(range.low)).replace('{high}', percent(range.high));
    figure.firstElementChild!.textContent = rate;
    const note = series === 'frr' ? (between ?? needs) : range ? rough : needsFar;
    figure.lastElementChild!.textContent = point ? note : '\u00a0';
    return `${label}: ${rate}`;
  });
}

/** Adds a handle to the chart, and gives a function that moves it. */
function addHandle(plot: uPlot, onDrag: (strictness: number) => void): (strictness: number) => void {
  const handle = plot.over.appendChild(Object.assign(document.createElement('div'), { className: 'handle' }));
  const follow = (event: PointerEvent): void => {
    if (plot.over.hasPointerCapture(event.pointerId)) onDrag(plot.posToVal(event.offsetX, 'x'));
  };
  plot.over.addEventListener('pointerdown', (event) => {
    plot.over.setPointerCapture(event.pointerId);
    follow(event);
  });
  plot.over.addEventListener('pointermove', follow);
  const [first, last] = [plot.data[0][0]!, plot.data[0][plot.data[0].length - 1]!];
  return (strictness) => {
    handle.style.left = `${100 * Math.min(1, Math.max(0, (strictness - first) / (last - first)))}%`;
  };
}

/** Keeps the charts' handles, the slider, the field and the rates in step. */
export function enableWhatIf(table: HTMLElement, plots: uPlot[]): void {
  const points: Point[] = JSON.parse(table.dataset.points!);
  const [slider, field] = [byId<HTMLInputElement>('slider'), byId<HTMLInputElement>('threshold')];

  const choose = (strictness: number): void => {
    field.valueAsNumber = strictness;
    update();
  };
  const snap = (strictness: number): void => {
    slider.valueAsNumber = strictness;
    choose(slider.valueAsNumber);
  };
  const handles = plots.map((plot) => addHandle(plot, snap));

  function update(): void {
    const strictness = field.valueAsNumber;
    if (Number.isNaN(strictness)) return;
    slider.valueAsNumber = strictness;
    const point = points.find(({ threshold }) => Math.abs(threshold - strictness) <= Number(slider.step) / 2 + 1e-9);
    slider.setAttribute('aria-valuetext', [decimal(strictness), ...showRates(table, point)].join('; '));
    for (const moveHandle of handles) moveHandle(strictness);
  }

  slider.addEventListener('input', () => choose(slider.valueAsNumber));
  field.addEventListener('input', update);
  for (const button of document.querySelectorAll<HTMLElement>('[data-preset]')) {
    button.addEventListener('click', () => choose(Number(button.dataset.preset)));
  }
  update();
}
