import { attachMeter } from 'keygait/browser';
import { useEffect, useRef } from 'react';
import { client } from './flow.js';
import { CodeField, EntryField, Field, Form, useRecorder } from './form.jsx';

export function NewPassword({ label, name }) {
  const field = useRef(null);
  useEffect(() => attachMeter(field.current, { url: `${client.baseUrl}/strength` }), []);
  return <Field label={label} name={name} type="password" autoComplete="new-password" ref={field} />;
}

export function SignUp() {
  return (
    <Form title="Sign up" button="Sign up" send={client.register} others={{ Back: client.state }}>
      <Field label="Username" name="username" autoComplete="username" />
      <NewPassword label="Password" name="password" />
    </Form>
  );
}

export function SignIn({ step }) {
  const [field, takeEntry] = useRecorder();
  function send({ username }) {
    const { text, sample, device } = takeEntry();
    return client.login({ username, password: text, sample, device });
  }
  return (
    <Form title="Sign in" button="Sign in" send={send} others={{ 'Make an account': () => ({ next: 'register' }) }}>
      {step.lapsed && <p role="status">That took too long. Sign in again to go on.</p>}
      <Field label="Username" name="username" autoComplete="username" />
      <Field label="Password" type="password" autoComplete="current-password" ref={field} />
    </Form>
  );
}

export function Retype({ step }) {
  const [field, takeEntry] = useRecorder();
  const others = { 'Use a code': () => ({ ...step, next: 'code' }), Cancel: client.logout };
  return (
    <Form title="Once more" button="Check" send={() => client.verify(takeEntry())} others={others}>
      {step.reason === 'no_sample' && <p>Your password was pasted or filled in, so it had no rhythm.</p>}
      <EntryField phrase={step.next === 'phrase' && step.phrase} ref={field} />
      <p role="status">Tries left: {step.triesLeft}</p>
    </Form>
  );
}

export function Code() {
  return (
    <Form title="Give a code" button="Check" send={client.verify} others={{ Cancel: client.logout }}>
      <CodeField />
    </Form>
  );
}
