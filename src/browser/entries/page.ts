// Comforts for every built-in page. Each page works without them.
import { showEvolution } from '../pages/evolution.js';
import {
  enableReveal,
  focusMessage,
  forgetRefusedPost,
  preventDoubleSubmit,
  submitInPlace,
  warnOfBlockedCookies,
} from '../pages/forms.js';
import { enableSaving } from '../pages/recovery-codes.js';
import { declareSupport } from '../passkeys/support.js';

for (const button of document.querySelectorAll<HTMLElement>('button.reveal')) enableReveal(button);
for (const list of document.querySelectorAll<HTMLElement>('#recovery-codes')) enableSaving(list);
for (const figure of document.querySelectorAll<HTMLElement>('#evolution')) showEvolution(figure);
for (const warning of document.querySelectorAll<HTMLElement>('#no-cookies')) warnOfBlockedCookies(warning);
for (const form of document.querySelectorAll<HTMLFormElement>('form[data-then]')) submitInPlace(form);
for (const time of document.querySelectorAll<HTMLTimeElement>('time[datetime]')) {
  const timeStyle = time.hasAttribute('data-day') ? undefined : 'short';
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, {
    dateStyle: 'medium',
    timeStyle,
  });
}
if (document.body.hasAttribute('data-refused')) forgetRefusedPost();
declareSupport();
preventDoubleSubmit();
focusMessage();
