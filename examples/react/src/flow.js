import { createClient } from 'keygait/browser';
import { createContext, use, useState } from 'react';

export const client = createClient({ baseUrl: `${API_ORIGIN}/auth` });

/** Holds the function that shows a step. */
export const Flow = createContext();

/** After these the page is out of date: its step has lapsed, or was finished in another tab. */
const OUT_OF_DATE = ['step_expired', 'wrong_step', 'not_signed_in'];

const catchUp = (error) => (OUT_OF_DATE.includes(error.code) ? client.state() : Promise.reject(error));

/** `run` takes a function that gives a step, and shows that step. A refusal becomes `error`. */
export function useAction() {
  const showStep = use(Flow);
  const [error, setError] = useState();
  const [busy, setBusy] = useState(false);

  async function run(action) {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    await Promise.resolve(action()).catch(catchUp).then(showStep, setError);
    setBusy(false);
  }
  return { run, error, busy };
}
