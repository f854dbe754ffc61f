// Adds `sample` and `device` to any form that has a field marked data-keygait-record.
// With data-keygait-record="device", as on a sign-up form, no timings are sent: only the device, and whether
// the password was filled in.
import { declareSupport } from '../passkeys/support.js';
import { createRecorder, type Recorder } from '../recorder.js';

const MARKED = 'input[data-keygait-record]';
const recorders = new WeakMap<HTMLInputElement, Recorder>();

function recorderOf(field: HTMLInputElement): Recorder {
  const recorder = recorders.get(field) ?? createRecorder(field);
  recorders.set(field, recorder);
  return recorder;
}

function extraFields(form: HTMLFormElement): [name: string, value: string][] {
  const field = [...form.elements].find((element): element is HTMLInputElement => element.matches(MARKED));
  if (!field) return [];
  const { sample, device } = recorderOf(field).read();
  if (field.dataset.keygaitRecord === 'device') return Object.entries({ device, filled: String(!sample) });
  // The server sets this cookie for someone who has not agreed to be timed.
  const mayBeTimed = !document.cookie.split('; ').includes('keygait.untimed=1');
  return Object.entries({ sample: sample && mayBeTimed ? JSON.stringify(sample) : '', device });
}

function onFocus({ target }: Event): void {
  if (target instanceof HTMLInputElement && target.matches(MARKED)) recorderOf(target);
}

/** Hidden inputs, for handlers that read the form's elements. */
function onSubmit(event: Event): void {
  const form = event.target as HTMLFormElement;
  for (const [name, value] of extraFields(form)) {
    const input = form.querySelector(`input[name=${name}]`) ?? form.appendChild(document.createElement('input'));
    Object.assign(input, { type: 'hidden', name, value });
  }
}

/**
 * On plain HTTP a form's origin is all that shows that it is the site's own, and `Referrer-Policy: no-referrer` hides
 * it. This policy shows it to the site alone.
 */
function showOriginToOwnSite(): void {
  if (isSecureContext) return;
  const policy = Object.assign(document.createElement('meta'), { name: 'referrer', content: 'same-origin' });
  document.head.appendChild(policy).remove();
}

/** `form.submit()` and `new FormData(form)` fire no submit event. */
function onFormData(event: Event): void {
  const { formData, target } = event as FormDataEvent;
  showOriginToOwnSite();
  for (const [name, value] of extraFields(target as HTMLFormElement)) formData.set(name, value);
}

for (const field of document.querySelectorAll<HTMLInputElement>(MARKED)) recorderOf(field);
// An app's own form may lead to keygait's pages.
declareSupport();
document.addEventListener('focusin', onFocus, true);
document.addEventListener('submit', onSubmit, true);
document.addEventListener('formdata', onFormData, true);
