import type { Sample } from '../../rhythm/index.js';
import type { RequestError } from '../request.js';
import { drawRhythm } from './charts.js';
import { byId, fillText } from './dom.js';

export function showProgress(done: number, total: number): void {
  const progress = byId('progress');
  progress.setAttribute('aria-valuemax', String(total));
  progress.setAttribute('aria-valuenow', String(done));
  while (progress.children.length < total) progress.append(document.createElement('span'));
  while (progress.children.length > total) progress.lastElementChild!.remove();
  for (const [i, segment] of [...progress.children].entries()) segment.classList.toggle('filled', i < done);
  fillText(byId('count'), { done, total });
}

let frame = 0;

/** At most once a frame, so that drawing never holds up the next key. */
export function showRhythm(samples: (Sample | undefined)[], done: number): void {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => drawRhythm(byId<SVGElement>('rhythm-chart'), samples, done));
}

/** Takes the server's message, or the name of one that the page carries. With nothing, clears the problem. */
export function showProblem(problem?: RequestError | 'untyped' | 'offline' | 'more' | 'unsteady'): void {
  const box = byId('problem');
  const message = (typeof problem === 'string' ? box.dataset[problem] : problem?.message) ?? '';
  const text = byId('problem-text');
  box.hidden = !message;
  if (text.textContent !== message) text.textContent = message;
  document.getElementById('phrase-offer')?.toggleAttribute('hidden', problem !== 'untyped');
  const isMistyped = typeof problem === 'object' && problem.code === 'wrong_text';
  document.getElementById('password-offer')?.toggleAttribute('hidden', !isMistyped);
}

export function showUntimedDevice(untimed: boolean): void {
  byId('untimed').hidden = !untimed;
}
