import type uPlot from 'uplot';
import type { Point } from '../../admin/rates/curves.js';
import { byId } from '../pages/dom.js';
import { decimal, percent } from './format.js';

type Series = 'frr' | 'modelled' | 'measured';

/** Writes each rate at a point into its tile, and gives the same in words. */
function showRates(tiles: HTMLElement, point: Point | undefined): string[] {
  const { tooFew = '', offChart = '', interval = '' } = tiles.dataset;
  return Array.from(tiles.querySelectorAll<HTMLElement>('[data-series]'), (figure) => {
    const range = point?.[figure.dataset.series as Series];
    const rate = range ? percent(range.rate) : point ? tooFew : offChart;
    const bounds = range && interval.replace('{low}', percent(range.low)).replace('{high}', percent(range.high));
    figure.firstElementChild!.textContent = rate;
    figure.lastElementChild!.textContent = bounds ?? '\u00a0';
    return `${figure.dataset.label}: ${rate}`;
  });
}

/** Adds a handle to the chart, and gives a function that moves it. */
function addHandle(plot: uPlot, onDrag: (threshold: number) => void): (threshold: number) => void {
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
  return (threshold) => {
    handle.style.left = `${100 * Math.min(1, Math.max(0, (threshold - first) / (last - first)))}%`;
  };
}

/** Keeps the chart's handle, the slider, the field and the rates in step. The server checks the risk again. */
export function enableWhatIf(tiles: HTMLElement, plot: uPlot | undefined): void {
  const points: Point[] = JSON.parse(tiles.dataset.points!);
  const [slider, field] = [byId<HTMLInputElement>('slider'), byId<HTMLInputElement>('threshold')];
  const warning = byId('risky');
  const box = warning.querySelector('input')!;
  const refused = warning.hidden ? undefined : field.valueAsNumber;

  const choose = (threshold: number): void => {
    field.valueAsNumber = threshold;
    update();
  };
  const snap = (threshold: number): void => {
    slider.valueAsNumber = threshold;
    choose(slider.valueAsNumber);
  };
  const moveHandle = plot && addHandle(plot, snap);

  function update(): void {
    const threshold = field.valueAsNumber;
    if (Number.isNaN(threshold)) return;
    slider.valueAsNumber = threshold;
    const point = points.find((each) => Math.abs(each.threshold - threshold) <= Number(slider.step) / 2 + 1e-9);
    slider.setAttribute('aria-valuetext', [decimal(threshold), ...showRates(tiles, point)].join('; '));
    moveHandle?.(threshold);
    const far = Math.max(point?.modelled?.rate ?? 0, point?.measured?.rate ?? 0);
    box.required = far > Number(tiles.dataset.risky) || threshold === refused;
    box.checked = false;
    warning.hidden = !box.required;
  }

  slider.addEventListener('input', () => choose(slider.valueAsNumber));
  field.addEventListener('input', update);
  for (const button of document.querySelectorAll<HTMLElement>('[data-preset]')) {
    button.addEventListener('click', () => choose(Number(button.dataset.preset)));
  }
  update();
}
