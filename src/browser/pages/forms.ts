import { RequestError, request } from '../request.js';
import { byId } from './dom.js';

/** The eye beside a password. The field keeps its focus, caret and timings. */
export function enableReveal(button: HTMLElement): void {
  const field = document.getElementById(button.getAttribute('aria-controls') ?? '');
  if (!(field instanceof HTMLInputElement)) return;

  const reveal = (shown: boolean): void => {
    const { selectionStart, selectionEnd } = field;
    field.type = shown ? 'text' : 'password';
    // Chromium rebuilds the field at its next layout, and would then put the caret at the start.
    field.getBoundingClientRect();
    field.setSelectionRange(selectionStart, selectionEnd);
    button.setAttribute('aria-pressed', String(shown));
  };
  button.addEventListener('mousedown', (event) => event.preventDefault());
  button.addEventListener('click', () => reveal(field.type === 'password'));
  // Browsers keep what a text field held as a suggestion, and password managers look for a password field.
  field.form?.addEventListener('submit', (event) => event.defaultPrevented || reveal(false));
}

/** Long enough for a slow answer; after it, someone who stopped the page from loading can send again. */
const BUSY_MS = 8000;

/** A second Enter would send the same sample again, which counts as a replay, or spend a code twice. */
export function preventDoubleSubmit(): void {
  document.addEventListener('submit', (event) => {
    const form = event.target as HTMLFormElement;
    if (event.defaultPrevented || form.method !== 'post') return;
    if (form.hasAttribute('data-busy')) return event.preventDefault();
    const release = (): void => form.removeAttribute('data-busy');
    form.setAttribute('data-busy', '');
    setTimeout(release, BUSY_MS);
    addEventListener('pageshow', release, { once: true });
  });
}

/** Sends a form without leaving its page, so that a wrong code does not empty the password. Then goes to `data-then`. */
export function submitInPlace(form: HTMLFormElement): void {
  const box = byId('form-error');
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (form.hasAttribute('data-busy')) return;
    form.setAttribute('data-busy', '');
    try {
      await request(form.action, Object.fromEntries(new FormData(form)));
      location.replace(form.dataset.then!);
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      // Sent in the ordinary way, these get a page that lists the reasons, or offers a new link.
      if (error.code === 'weak_password' || error.code === 'invalid_link') return form.submit();
      form.removeAttribute('data-busy');
      // What the page was loaded with is about an earlier try.
      document.querySelector('#error')?.toggleAttribute('hidden', true);
      form.querySelector('[aria-invalid]')?.removeAttribute('aria-invalid');
      box.hidden = false;
      box.querySelector('p')!.textContent = error.code === 'network_error' ? box.dataset.offline! : error.message;
      form.querySelector<HTMLInputElement>('#code')?.select();
    }
  });
}

/** Back or a reload would ask to send a refused form again. This gives its place in the history to the form's own URL. */
export function forgetRefusedPost(): void {
  if (document.referrer.startsWith(`${location.origin}/`)) history.replaceState(null, '', document.referrer);
}

/** Warns before a form is filled in for nothing. `navigator.cookieEnabled` misses a block on one site. */
export function warnOfBlockedCookies(warning: HTMLElement): void {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS, and not every browser has it.
  document.cookie = 'keygait.test=1; max-age=5; samesite=lax';
  warning.hidden = document.cookie !== '';
}

/** A live region that is there when the page loads is not read out, so the focus goes to what needs attention. */
export function focusMessage(): void {
  const find = (selector: string): HTMLElement | null => document.querySelector(selector);
  const notice = find('#notice');
  const target = find('[aria-invalid="true"]') ?? find('#error') ?? (notice && (find('[autofocus]') ?? notice));
  if (notice && target && target !== notice) {
    target.setAttribute('aria-describedby', `notice ${target.getAttribute('aria-describedby') ?? ''}`.trim());
  }
  target?.focus();
}
