// One component for each `next` that the server can give. This example leaves out the authenticator app.
import { attachMeter, createClient, createEnrolment } from 'keygait/browser';
import { useEffect, useRef, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Field, Form, useRecorder } from './form.jsx';

const client = createClient({ baseUrl: `${API_ORIGIN}/auth` });

function SignUp({ onStep }) {
  const field = useRef(null);
  useEffect(() => attachMeter(field.current, { url: `${API_ORIGIN}/auth/strength` }), []);
  return (
    <Form title="Sign up" button="Sign up" send={(values) => client.register(values).then(onStep)}>
      <Field label="Username" name="username" autoComplete="username" />
      <Field label="Password" name="password" type="password" autoComplete="new-password" ref={field} />
    </Form>
  );
}

function SignIn({ onStep }) {
  const [field, takeEntry] = useRecorder();
  function send({ username }) {
    const { text, sample, device } = takeEntry();
    return client.login({ username, password: text, sample, device }).then(onStep);
  }
  return (
    <Form title="Sign in" button="Sign in" send={send}>
      <Field label="Username" name="username" autoComplete="username" />
      <Field label="Password" type="password" autoComplete="current-password" ref={field} />
      <button type="button" onClick={() => onStep({ next: 'register' })}>
        Make an account
      </button>
    </Form>
  );
}

function Enrol({ step, onStep }) {
  const [field, takeEntry] = useRecorder();
  const enrolment = useRef(null);
  useEffect(() => {
    enrolment.current = createEnrolment(client);
    return enrolment.current.close;
  }, []);
  return (
    <Form title="Your typing rhythm" button="Next" send={() => enrolment.current.send(takeEntry()).then(onStep)}>
      <Field label="I agree to have my typing timed" type="checkbox" />
      <Field label="Type your password" type="password" autoComplete="off" ref={field} />
      <p role="status">{step.remaining} to go</p>
    </Form>
  );
}

function Retype({ step, onStep }) {
  const [field, takeEntry] = useRecorder();
  const [label, type] = step.next === 'phrase' ? [`Type: ${step.phrase}`, 'text'] : ['Type your password', 'password'];
  return (
    <Form title="Once more" button="Check" send={() => client.verify(takeEntry()).then(onStep)}>
      <Field label={label} type={type} autoComplete="off" ref={field} />
      <p role="status">Tries left: {step.triesLeft}</p>
      <button type="button" onClick={() => onStep({ next: 'code' })}>
        Use a code
      </button>
    </Form>
  );
}

function Code({ onStep }) {
  return (
    <Form title="Give a code" button="Check" send={(values) => client.verify(values).then(onStep)}>
      <Field label="Recovery code" name="code" autoComplete="one-time-code" />
    </Form>
  );
}

function Home({ onStep }) {
  const [greeting, setGreeting] = useState('Loading');
  useEffect(() => {
    fetch(`${API_ORIGIN}/api/greeting`, { credentials: 'include' })
      .then((reply) => reply.json())
      .then((body) => setGreeting(body.greeting ?? body.error.message));
  }, []);
  return <Form title={greeting} button="Sign out" send={() => client.logout().then(onStep)} />;
}

function Done({ step: { recoveryCodes, failedTries }, onStep }) {
  if (!recoveryCodes && !failedTries) return <Home onStep={onStep} />;
  return (
    <Form title="Before you go on" button="Continue" send={() => client.continue().then(onStep)}>
      {failedTries && <p>Someone gave your password, and did not type as you do. Change it.</p>}
      {recoveryCodes && <p>Keep these recovery codes. Each works once.</p>}
      <pre>{recoveryCodes?.join('\n')}</pre>
    </Form>
  );
}

const VIEWS = { login: SignIn, register: SignUp, enrol: Enrol, retype: Retype, phrase: Retype, code: Code, done: Done };

function App() {
  const [step, setStep] = useState();
  useEffect(() => void client.state().then(setStep), []);
  const View = VIEWS[step?.next];
  return View && <View step={step} onStep={setStep} />;
}

createRoot(document.getElementById('app')).render(<App />);
