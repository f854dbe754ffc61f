// Comforts for every built-in page. Each page works without them.
import { enableReveal, focusMessage, preventDoubleSubmit } from '../pages/forms.js';
import { enableSaving } from '../pages/recovery-codes.js';

for (const button of document.querySelectorAll<HTMLElement>('button.reveal')) enableReveal(button);
for (const list of document.querySelectorAll<HTMLElement>('#recovery-codes')) enableSaving(list);
for (const time of document.querySelectorAll<HTMLTimeElement>('time[datetime]')) {
  const timeStyle = time.hasAttribute('data-day') ? undefined : 'short';
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, {
    dateStyle: 'medium',
    timeStyle,
  });
}
preventDoubleSubmit();
focusMessage();
