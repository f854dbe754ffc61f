// The server says which step comes next, and each step has one component.
import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Enrol } from './enrol.jsx';
import { client, Flow } from './flow.js';
import { Form } from './form.jsx';
import { ChangePassword, Done } from './home.jsx';
import { Code, Retype, SignIn, SignUp } from './sign-in.jsx';

const VIEWS = {
  login: SignIn,
  register: SignUp,
  enrol: Enrol,
  retype: Retype,
  phrase: Retype,
  code: Code,
  done: Done,
  password: ChangePassword,
};

function App() {
  const [step, setStep] = useState({ next: 'loading' });
  useEffect(() => void client.state().then(setStep, () => setStep({ next: 'offline' })), []);
  const View = VIEWS[step.next];
  return (
    <Flow value={setStep}>
      {step.next === 'loading' && <p role="status">Loading</p>}
      {step.next === 'offline' && <Form title="The server did not answer" button="Try again" send={client.state} />}
      {View && <View key={`${step.next} ${step.factor}`} step={step} />}
    </Flow>
  );
}

createRoot(document.getElementById('app')).render(<App />);
