// Works the passkey buttons of the built-in pages. Each stays hidden where it would not work.
import { createClient } from '../client.js';
import { createPasskey, PasskeyError } from '../passkeys/prompts.js';
import { passkeyCode, signInChallenge, signInCode } from '../passkeys/sign-in.js';
import { canUsePasskeys } from '../passkeys/support.js';
import { RequestError } from '../request.js';
import { guessDevice } from '../strokes.js';

const answers = new WeakMap<EventTarget, string>();

document.addEventListener('formdata', (event) => {
  const { formData, target } = event as FormDataEvent;
  if (!answers.has(target!) || formData.get('code')) return;
  formData.set('code', answers.get(target!)!);
  if (!formData.has('device')) formData.set('device', guessDevice());
});

/** The answer goes as the form's `code`, so that the server answers with a page as it does for a typed one. */
function submit(form: HTMLFormElement, code: string): void {
  const typed = form.querySelector<HTMLInputElement>('[name=code]');
  if (typed) typed.value = '';
  answers.set(form, code);
  form.noValidate = true;
  form.requestSubmit();
  form.noValidate = false;
}

const formOf = (box: HTMLElement): HTMLFormElement => box.querySelector('button')!.form!;

/** Such as the new password of a reset. */
const otherFieldsAreValid = (form: HTMLFormElement): boolean =>
  [...form.querySelectorAll<HTMLInputElement>('input:not([name=code])')].every((field) => field.reportValidity());

function problemText({ dataset }: HTMLElement, error: unknown): string {
  if (error instanceof RequestError) return error.code === 'network_error' ? dataset.offline! : error.message;
  const code = error instanceof PasskeyError ? error.code : 'failed';
  return (code === 'already_added' ? dataset.alreadyAdded : dataset[code])!;
}

/** `afterFailure` runs when the prompt has closed with no answer. */
function enableButton(box: HTMLElement, getCode: () => Promise<string>, afterFailure?: () => void): void {
  const form = formOf(box);
  const problem = box.querySelector<HTMLElement>('[data-offline]')!;
  let isAsking = false;
  box.hidden = false;
  box.querySelector('button')!.addEventListener('click', async () => {
    if (isAsking || !otherFieldsAreValid(form)) return;
    isAsking = true;
    problem.hidden = true;
    try {
      submit(form, await getCode());
    } catch (error) {
      problem.hidden = false;
      problem.querySelector('p')!.textContent = problemText(problem, error);
      afterFailure?.();
    }
    isAsking = false;
  });
}

async function enable(box: HTMLElement): Promise<void> {
  const { passkey: kind, base = '', options } = box.dataset;
  const form = formOf(box);
  const client = createClient({ baseUrl: base });
  if (kind === 'create') return enableButton(box, () => createPasskey({ passkey: JSON.parse(options!) }));
  if (kind === 'proof') {
    const token = form.querySelector<HTMLInputElement>('[name=token]')?.value;
    return enableButton(box, () => passkeyCode(client, { token }));
  }

  // Only the server knows whether this page's origin is one of the site's. Its answer also serves for autofill.
  const unused = [await signInChallenge(client)];
  const offerAutofill = (): void =>
    void signInCode(async () => unused.pop() ?? signInChallenge(client), { autofill: true }).then(
      (code) => submit(form, code),
      // Nobody has asked for autofill, so its failure is not worth a message.
      () => {},
    );
  enableButton(box, () => signInCode(() => signInChallenge(client)), offerAutofill);
  offerAutofill();
}

if (canUsePasskeys()) {
  for (const each of document.querySelectorAll<HTMLElement>('[data-with-passkeys]')) each.hidden = false;
  for (const each of document.querySelectorAll<HTMLElement>('[data-without-passkeys]')) each.hidden = true;
  for (const box of document.querySelectorAll<HTMLElement>('[data-passkey][hidden]')) {
    // Focus is the page's own choice of field until a passkey can take its place.
    enable(box).then(
      () => box.hasAttribute('data-focus') && !document.querySelector('#error') && box.querySelector('button')!.focus(),
      () => {},
    );
  }
}
