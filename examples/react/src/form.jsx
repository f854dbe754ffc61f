import { createRecorder } from 'keygait/browser';
import { useEffect, useRef, useState } from 'react';
import { client, useAction } from './flow.js';

/** `send` gets the form's values and gives the next step. `others` maps more buttons' names to such functions. */
export function Form({ title, button, send, others = {}, children }) {
  const { run, error, busy } = useAction();
  const [needsProof, setNeedsProof] = useState(false);
  if (error?.code === 'proof_required' && !needsProof) setNeedsProof(true);

  function submit(event) {
    event.preventDefault();
    const { proof, ...values } = Object.fromEntries(new FormData(event.currentTarget));
    run(async () => {
      if (proof) await client.prove({ code: proof }).then(() => setNeedsProof(false));
      return send(values);
    });
  }

  return (
    <form onSubmit={submit} aria-busy={busy}>
      <h1>{title}</h1>
      <fieldset>
        {children}
        {error && <p role="alert">{[error.message, ...(error.reasons ?? []).map(({ advice }) => advice)].join(' ')}</p>}
        {needsProof && <CodeField name="proof" />}
        <button type="submit" disabled={busy}>
          {button}
        </button>
        {Object.entries(others).map(([name, action]) => (
          <button key={name} type="button" onClick={() => run(action)}>
            {name}
          </button>
        ))}
      </fieldset>
    </form>
  );
}

/** A phone would otherwise capitalise or correct a name, a code or the phrase. */
export function Field({ label, ...attributes }) {
  return (
    <label>
      {label} <input required autoCapitalize="none" autoCorrect="off" spellCheck={false} {...attributes} />
    </label>
  );
}

export const CodeField = ({ name = 'code', label = 'Authenticator or recovery code' }) => (
  <Field label={label} name={name} autoComplete="one-time-code" />
);

/** The field for an entry of the password, or of `phrase` if there is one. */
export const EntryField = ({ phrase, ...attributes }) => (
  <Field
    label={phrase ? `Type: ${phrase}` : 'Type your password'}
    type={phrase ? 'text' : 'password'}
    autoComplete="off"
    {...attributes}
  />
);

/** Gives a ref for a field, and a function that takes its entry and empties it for the next. */
export function useRecorder() {
  const field = useRef(null);
  const recorder = useRef(null);
  useEffect(() => {
    recorder.current = createRecorder(field.current);
    return recorder.current.stop;
  }, []);

  function takeEntry() {
    const entry = recorder.current.read();
    field.current.value = '';
    recorder.current.reset();
    return entry;
  }
  return [field, takeEntry];
}
