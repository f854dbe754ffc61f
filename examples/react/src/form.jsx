import { createRecorder } from 'keygait/browser';
import { useEffect, useRef, useState } from 'react';

/** Calls `send` with the form's values, and shows the error if that rejects. */
export function Form({ title, button, send, children }) {
  const [error, setError] = useState();
  const [busy, setBusy] = useState(false);

  function submit(event) {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    setError(undefined);
    send(Object.fromEntries(new FormData(event.currentTarget)))
      .catch(setError)
      .finally(() => setBusy(false));
  }

  return (
    <form onSubmit={submit} aria-busy={busy}>
      <h1>{title}</h1>
      <fieldset>
        {children}
        {error && <p role="alert">{[error.message, ...(error.reasons ?? []).map(({ advice }) => advice)].join(' ')}</p>}
        <button type="submit" disabled={busy}>
          {button}
        </button>
      </fieldset>
    </form>
  );
}

export function Field({ label, ...attributes }) {
  return (
    <label>
      {label} <input required {...attributes} />
    </label>
  );
}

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
