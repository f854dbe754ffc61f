import { createEnrolment } from 'keygait/browser';
import { useEffect, useRef } from 'react';
import { client } from './flow.js';
import { CodeField, EntryField, Field, Form, useRecorder } from './form.jsx';

/** The factors that this app can enrol. Someone whose password is pasted or filled in needs one of the last two. */
const CHOICES = {
  password: 'Type my password',
  phrase: 'Type a phrase instead',
  authenticator: 'Use an authenticator app',
};

function waysOut({ factor: current, factors, optional }) {
  const choices = factors.filter((factor) => factor !== current && factor in CHOICES);
  return {
    ...Object.fromEntries(choices.map((factor) => [CHOICES[factor], () => client.startEnrol({ factor })])),
    ...(optional ? { 'Not now': client.continue } : { Cancel: client.logout }),
  };
}

function Rhythm({ step }) {
  const [field, takeEntry] = useRecorder();
  const enrolment = useRef(null);
  useEffect(() => {
    enrolment.current = createEnrolment(client);
    return enrolment.current.close;
  }, []);
  // The field is empty when the entries are all in, and the form has had to ask for a proof.
  const send = () => (field.current.value ? enrolment.current.send(takeEntry()) : client.enrol({ consent: true }));
  return (
    <Form title="Your typing rhythm" button="Next" send={send} others={waysOut(step)}>
      <Field label="I agree to have my typing timed" type="checkbox" />
      <EntryField phrase={step.factor === 'phrase' && step.phrase} ref={field} required={false} />
      {/* `total` grows while the entries are too unlike each other. */}
      <p role="status">
        {step.total - step.remaining} of {step.total}
      </p>
      {step.problem === 'unsteady' && <p>Those entries differed too much. Start again, at your usual pace.</p>}
    </Form>
  );
}

function Authenticator({ step }) {
  return (
    <Form title="Your authenticator app" button="Check" send={client.enrol} others={waysOut(step)}>
      <img src={step.authenticator.qr} alt="The key below, to scan" width="200" height="200" />
      <code>{step.authenticator.secret}</code>
      <CodeField label="The app's code" />
    </Form>
  );
}

export const Enrol = ({ step }) => (step.authenticator ? <Authenticator step={step} /> : <Rhythm step={step} />);
