import { useEffect, useState } from 'react';
import { client } from './flow.js';
import { Field, Form } from './form.jsx';
import { NewPassword } from './sign-in.jsx';

const toPassword = () => ({ next: 'password' });

function Home({ step }) {
  const [greeting, setGreeting] = useState('Loading');
  useEffect(() => {
    fetch(`${API_ORIGIN}/api/greeting`, { credentials: 'include' })
      .then((reply) => reply.json())
      .then(
        (body) => setGreeting(body.greeting ?? body.error.message),
        () => setGreeting('The server did not answer'),
      );
  }, []);
  return (
    <Form title={greeting} button="Sign out" send={client.logout} others={{ 'Change password': toPassword }}>
      {step.changePassword && <p role="status">Your password may be known to others. Change it now.</p>}
    </Form>
  );
}

/** This takes a fresh session. If the server answers `proof_required`, the form asks for a code. */
export function ChangePassword() {
  const send = (values) => client.post('/account/password', values);
  return (
    <Form title="Change password" button="Change" send={send} others={{ Back: client.state }}>
      <Field label="Current password" name="password" type="password" autoComplete="current-password" />
      <NewPassword label="New password" name="newPassword" />
    </Form>
  );
}

/** Sign-ins with the right password that may not be the owner's. */
function Warning({ signIns }) {
  const goOn = () => client.post('/continue', { saved: false }).then(client.state);
  const confirm = () => client.post('/account/was-me', { at: signIns.map(({ at }) => at) }).then(goOn);
  // Reporting the oldest also undoes what came after it.
  const report = () => client.post('/account/not-me', { at: signIns.at(-1).at, confirm: true });
  return (
    <Form
      title="Was this you?"
      button="That was me"
      send={confirm}
      others={{ 'That was not me': report, 'Not now': goOn }}
    >
      <ul>
        {signIns.map(({ at, agent, address }) => (
          <li key={at}>{[new Date(at).toLocaleString(), agent, address].filter(Boolean).join(', ')}</li>
        ))}
      </ul>
      <p>If it was not you, every other session ends, and you should change your password.</p>
    </Form>
  );
}

/** The server offers the codes again until it is told that they are saved. */
function RecoveryCodes({ codes }) {
  return (
    <Form title="Your recovery codes" button="Continue" send={() => client.post('/continue', { saved: true })}>
      <p>Each works once, when your rhythm does not.</p>
      <pre>{codes.join('\n')}</pre>
      <Field label="I have saved these codes" type="checkbox" />
    </Form>
  );
}

export function Done({ step }) {
  if (step.otherSignIns) return <Warning signIns={step.otherSignIns} />;
  return step.recoveryCodes ? <RecoveryCodes codes={step.recoveryCodes} /> : <Home step={step} />;
}
