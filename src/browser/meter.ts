import { createMeterView } from './meter-view.js';
import { request, type Strength } from './request.js';

export interface WatchOptions {
  /** Default: `/auth/strength`. */
  url?: string;
  /** What the password should not be made of. Default: the form's fields named `username` and `email`. */
  context?: () => { username?: string; email?: string };
  /** How long typing must pause before the server is asked. Default: 250. */
  delayMs?: number;
}

export interface MeterOptions extends WatchOptions {
  /** The element to draw in. Default: a new one after the field. */
  container?: HTMLElement;
  /** Default: "Password strength". */
  label?: string;
}

function contextOf(form: HTMLFormElement | null): { username?: string; email?: string } {
  const read = (name: string): string | undefined =>
    form?.querySelector<HTMLInputElement>(
      `input[name="${name}"], input[autocomplete~="${name}"], input[data-keygait-context="${name}"]`,
    )?.value || undefined;
  return { username: read('username'), email: read('email') };
}

/** The page's CSRF token, in the header that lusca, csurf, csrf-csrf and csrf-sync all read. */
function csrfHeader(form: HTMLFormElement | null): Record<string, string> {
  const token =
    form?.querySelector<HTMLInputElement>('input[name="_csrf"]')?.value ??
    document.querySelector<HTMLMetaElement>('meta[name="csrf-token"]')?.content;
  return token ? { 'x-csrf-token': token } : {};
}

/**
 * Reports the strength of what a field holds as it changes: `undefined` when it is empty or the server gave no verdict,
 * and never a verdict on an earlier value. Returns a function that stops it.
 *
 * @example
 * const stop = watchStrength(passwordInput, (strength) => console.log(strength?.score));
 */
export function watchStrength(
  field: HTMLInputElement,
  onStrength: (strength: Strength | undefined) => void,
  options: WatchOptions = {},
): () => void {
  const { url = '/auth/strength', context = () => contextOf(field.form), delayMs = 250 } = options;
  let timer: ReturnType<typeof setTimeout> | undefined;
  /** The body of the newest request, made or planned. */
  let wanted: object | undefined;

  async function ask(body: object): Promise<void> {
    // The meter only advises: the server checks again when the form is sent.
    const strength = await request<Strength>(url, body, csrfHeader(field.form)).catch(({ status }) => {
      console.warn(`keygait: the meter got no verdict from ${url} (status ${status}).`);
      return undefined;
    });
    if (body === wanted) onStrength(strength);
  }

  function refresh(): void {
    const body = { password: field.value, ...context() };
    if (JSON.stringify(body) === JSON.stringify(wanted)) return;
    wanted = body;
    clearTimeout(timer);
    if (body.password) timer = setTimeout(ask, delayMs, body);
    else onStrength(undefined);
  }

  const listeners = new AbortController();
  const scope = field.form ?? field;
  scope.addEventListener('input', refresh, { signal: listeners.signal });
  // The event comes before the fields are emptied.
  scope.addEventListener('reset', () => setTimeout(refresh), { signal: listeners.signal });
  if (field.value) refresh();

  return (): void => {
    listeners.abort();
    clearTimeout(timer);
    wanted = undefined;
  };
}

/**
 * Shows a live strength meter for a password field. It brings its own styles. Returns a function that removes it.
 *
 * @example
 * const remove = attachMeter(passwordInput, { url: '/auth/strength' });
 */
export function attachMeter(field: HTMLInputElement, options: MeterOptions = {}): () => void {
  const view = createMeterView(options.label ?? 'Password strength');
  if (options.container) options.container.append(view.element);
  // Inside a label, the meter's words would become part of the field's name.
  else (field.closest('label') ?? field).after(view.element);
  const stop = watchStrength(field, view.show, options);

  return (): void => {
    stop();
    view.element.remove();
  };
}
