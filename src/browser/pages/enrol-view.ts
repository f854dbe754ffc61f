import type { Sample } from '../../rhythm/index.js';
import { drawEvolution, drawRhythm } from './charts.js';
import { byId, fillText } from './dom.js';

export function showProgress(done: number): void {
  const progress = byId('progress');
  progress.setAttribute('aria-valuenow', String(done));
  for (const [i, segment] of [...progress.children].entries()) segment.classList.toggle('filled', i < done);
  fillText(byId('count'), { done });
}

let frame = 0;

/** At most once a frame, so that drawing never holds up the next key. */
export function showRhythm(samples: (Sample | undefined)[], done: number): void {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => drawRhythm(byId<SVGElement>('rhythm-chart'), samples, done));
}

/** Takes the server's message, or the name of one that the page carries. With nothing, clears the problem. */
export function showProblem(problem?: { message: string } | 'untyped' | 'offline'): void {
  const box = byId('problem');
  const message = (typeof problem === 'string' ? box.dataset[problem] : problem?.message) ?? '';
  const text = byId('problem-text');
  box.hidden = !problem;
  if (text.textContent !== message) text.textContent = message;
  document.getElementById('phrase-offer')?.toggleAttribute('hidden', problem !== 'untyped');
}

export function showUntimedDevice(untimed: boolean): void {
  byId('untimed').hidden = !untimed;
}

export function showEvolution(fitness: number[]): void {
  drawEvolution(byId<SVGElement>('evolution-chart'), fitness);
  // The first value is of the random start.
  fillText(byId('evolution-text'), { generations: fitness.length - 1 });
  byId('evolution').hidden = false;
}

export function showEnrolled(): void {
  for (const element of document.querySelectorAll<HTMLElement>('[data-until-enrolled]')) element.hidden = true;
  byId('enrolled').hidden = false;
  byId('onward').focus();
}
