// Drives templates/partials/enrol-rhythm.eta.
import type { Step } from '../../flow/steps.js';
import type { Sample } from '../../rhythm/index.js';
import { createClient } from '../client.js';
import { createEnrolment, type Enrolment } from '../enrolment.js';
import { byId } from '../pages/dom.js';
import * as view from '../pages/enrol-view.js';
import { createRecorder } from '../recorder.js';
import { RequestError } from '../request.js';
import { guessDevice } from '../strokes.js';

const settings = byId('enrolment').dataset;
const field = byId<HTMLInputElement>('text');
const total = Number(settings.total);
const timesTouch = settings.touch === 'true';
const client = createClient({ baseUrl: settings.base });
const recorder = createRecorder(field);

let done = total - Number(settings.remaining);
/** By row. The server never gives timings back, so rows from before a reload stay empty. */
const samples: (Sample | undefined)[] = Array.from({ length: total });
/** Entries that the server has not answered yet. */
let waiting: Sample[] = [];
let enrolment: Enrolment | undefined;

/** Not before it is needed: the server closes a socket that idles while the person reads. */
function connect(): Enrolment {
  enrolment ??= createEnrolment(client, { onEvolved: view.showEvolution });
  return enrolment;
}

function draw(): void {
  const unsettled = [...waiting, recorder.read().sample];
  view.showRhythm(
    samples.map((sample, row) => (row < done ? sample : unsettled[row - done])),
    done,
  );
}

function advance(step: Step): void {
  if (step.next !== 'enrol' && step.next !== 'done') {
    location.reload();
    return;
  }
  done = step.next === 'enrol' ? total - step.remaining : total;
  view.showProblem();
  view.showProgress(done);
  if (step.next === 'done') view.showEnrolled();
}

function fail(error: unknown): void {
  if (!(error instanceof RequestError)) throw error;
  // The enrolment ran out or went on in another tab; the server knows which page comes next.
  if (done < total && ['step_expired', 'wrong_step'].includes(error.code)) location.reload();
  else view.showProblem(error.code === 'network_error' ? 'offline' : error);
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
    if (done < total) samples[done] = sample;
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
draw();
// Every entry was in before a reload, and only the last step is missing.
if (done === total) submit();
