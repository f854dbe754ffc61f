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
