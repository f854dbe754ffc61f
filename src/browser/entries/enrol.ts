// Drives templates/partials/enrol-rhythm.eta.
import type { Step } from '../../flow/steps/types.js';
import type { Sample } from '../../rhythm/index.js';
import { createClient } from '../client.js';
import { createEnrolment, type Enrolment } from '../enrolment.js';
import { byId } from '../pages/dom.js';
import * as view from '../pages/enrol-view.js';
import { keepEvolution } from '../pages/evolution.js';
import { createRecorder } from '../recorder.js';
import { RequestError } from '../request.js';
import { guessDevice } from '../strokes.js';

const settings = byId('enrolment').dataset;
const field = byId<HTMLInputElement>('text');
const timesTouch = settings.touch === 'true';
const client = createClient({ baseUrl: settings.base });
const recorder = createRecorder(field);

/** It grows while the entries are too unlike each other. */
let total = Number(settings.total);
let done = total - Number(settings.remaining);
/** By row. The server never gives timings back, so rows from before a reload stay empty. */
const samples: (Sample | undefined)[] = [];
/** Entries that the server has not answered yet. */
let waiting: Sample[] = [];
let enrolment: Enrolment | undefined;

/** Not before it is needed: the server closes a socket that idles while the person reads. */
function connect(): Enrolment {
  enrolment ??= createEnrolment(client, { onEvolved: keepEvolution });
  return enrolment;
}

function draw(): void {
  const unsettled = [...waiting, recorder.read().sample];
  view.showRhythm(
    Array.from({ length: total }, (_, row) => (row < done ? samples[row] : unsettled[row - done])),
    done,
  );
}

/** The server knows which page comes next. Back must not return to an enrolment that is over. */
const leaveFor = (path: string): void => location.replace(settings.base + path);

function advance(step: Step): void {
  if (step.next !== 'enrol') {
    view.showProgress(total, total);
    leaveFor(step.next === 'done' ? '/done?notice=rhythm_saved' : '/enrol');
    return;
  }
  const hasGrown = step.total > total;
  total = step.total;
  done = total - step.remaining;
  view.showProblem(hasGrown ? 'more' : done === 0 ? step.problem : undefined);
  view.showProgress(done, total);
}

function fail(error: unknown): void {
  if (!(error instanceof RequestError)) throw error;
  // The entries are kept, and this page finishes the enrolment when it is back.
  if (error.code === 'proof_required') leaveFor(`/prove?returnTo=${encodeURIComponent(`${settings.base}/enrol`)}`);
  else if (error.code === 'step_expired' && settings.optional === 'true') leaveFor('/account?notice=enrolment_lapsed');
  else if (error.code === 'step_expired' || (error.code === 'wrong_step' && done < total)) leaveFor('/enrol');
  else if (error.code === 'network_error') view.showProblem('offline');
  else view.showProblem(error.problem === 'not_typed' ? 'untyped' : error);
}

async function submit(): Promise<void> {
  if (done === total) return client.enrol({ consent: true }).then(advance, fail);
  const entry = recorder.read();
  const { sample } = entry;
  field.value = '';
  field.focus();
  if (!sample) return view.showProblem('untyped');

  waiting.push(sample);
  try {
    const step = await connect().send(entry);
    samples[done] = sample;
    advance(step);
  } catch (error) {
    fail(error);
  }
  waiting = waiting.filter((other) => other !== sample);
  draw();
}

byId('entry').addEventListener('submit', (event) => {
  event.preventDefault();
  submit();
});
byId<HTMLInputElement>('consent').addEventListener('click', (event) => {
  // Not when it was ticked from the keyboard: there, focus that moves by itself disorients.
  if (event.detail > 0 && (event.target as HTMLInputElement).checked) field.focus();
});
field.addEventListener('input', () => {
  connect();
  const { text, sample } = recorder.read();
  if (text && !sample) view.showProblem('untyped');
  draw();
});
field.addEventListener('keyup', draw);

view.showUntimedDevice(!timesTouch && guessDevice() === 'touch');
if (done === 0 && settings.problem === 'unsteady') view.showProblem('unsteady');
draw();
// Every entry was in before a reload, and only the last step is missing.
if (done === total) submit();
