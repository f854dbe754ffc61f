import { drawEvolution } from './charts.js';
import { byId, fillText } from './dom.js';

const KEY = 'keygait.fitness';

/** The enrolment page leaves as soon as it is done, so the page after it draws the chart. */
export function keepEvolution(fitness: number[]): void {
  sessionStorage.setItem(KEY, JSON.stringify(fitness));
}

export function showEvolution(figure: HTMLElement): void {
  const fitness: number[] | null = JSON.parse(sessionStorage.getItem(KEY) ?? 'null');
  sessionStorage.removeItem(KEY);
  if (!fitness || !location.search.includes('notice=rhythm_saved')) return;
  drawEvolution(byId<SVGElement>('evolution-chart'), fitness);
  // The first value is of the neutral start.
  fillText(byId('evolution-text'), { generations: fitness.length - 1 });
  figure.hidden = false;
}
