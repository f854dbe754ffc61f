// An app that follows the docs of release 0.1.0, and ran on it. Change it only along with an upgrade step in CHANGELOG.md.
import express from 'express';
import {
  type AccountSummary,
  type Accounts,
  ERROR_STATUS,
  type ErrorCode,
  type Events,
  type Hasher,
  type Keygait,
  KeygaitError,
  type KeygaitOptions,
  keygait,
  type Limits,
  type Mail,
  type MailKind,
  type Mode,
  type PasswordPolicy,
  type PasswordPolicyOptions,
  passwordPolicy,
  type Registration,
  type SecondFactor,
  type SecondFactorUser,
  type SendMail,
  type User,
  type Who,
} from 'keygait';
import type {
  Client,
  CodeKind,
  DoneStep,
  EnrolStep,
  Factor,
  LoginStep,
  Overview,
  Step,
  VerifyStep,
} from 'keygait/browser';
import { loadMeter } from 'keygait/meter';
import {
  decodeTemplate,
  encodeTemplate,
  enrol,
  learn,
  type Sample,
  simulateTypist,
  thresholdOf,
  verify,
} from 'keygait/rhythm';

export type Named = [
  Accounts,
  Hasher,
  MailKind,
  SecondFactor,
  Who,
  CodeKind,
  Factor,
  Overview,
  DoneStep,
  EnrolStep,
  LoginStep,
  VerifyStep,
];

export async function retype(client: Client, text: string, sample: Sample): Promise<string[] | undefined> {
  const step: Step = await client.verify({ text, sample, device: 'keyboard' });
  return step.next === 'done' ? step.recoveryCodes : undefined;
}

const { PORT, NOW } = process.env;
const started = Date.now();
const [mails, events]: [Mail[], string[]] = [[], []];
const sendMail: SendMail = (mail) => mails.push(mail);
const limits: Partial<Limits> = { failuresPerAddress: 50, mailsPerAccount: 10, hashQueue: 64 };

const options: KeygaitOptions = {
  basePath: '/auth',
  origin: `http://localhost:${PORT}`,
  trustedOrigins: ['https://app.example.com'],
  siteName: 'Acme',
  registration: 'open',
  beforeRegister: ({ fields }: Registration) => (fields.company === 'Rival' ? 'Not you.' : undefined),
  password: { preset: 'default', minLength: 12, siteWords: ['Acme'], bannedWords: ['rival'] },
  rhythm: {
    mode: (user: User): Mode => (user.username === 'watched' ? 'monitor' : 'enforce'),
    strictness: 'balanced',
    touch: true,
  },
  session: { idleSeconds: 86_400, absoluteSeconds: 14 * 86_400, cookie: { sameSite: 'lax' } },
  limits,
  keepAttemptsDays: 90,
  sendMail,
  isAdmin: (user) => user.roles.includes('admin'),
  pages: { stylesheet: '/brand.css' },
  messages: (req) =>
    req?.acceptsLanguages('en', 'de') === 'de'
      ? {
          'page.lang': 'de',
          'login.title': 'Hereinspaziert',
          'error.invalid_credentials': 'Name oder Passwort falsch.',
        }
      : { 'enrol.progress': '{done}/{total}', 'mail.code.subject': '{site} code for {username}' },
  clock: () => Number(NOW) + Date.now() - started,
};
const auth: Keygait = keygait(options);
auth.on('register', ({ user, fields }) => events.push(`register ${user.username} ${fields.company}`));
auth.on('signIn', ({ user, by }: Events['signIn']) => events.push(`signIn ${user.username} ${by}`));
auth.on('signInFailed', ({ at }) => events.push(`signInFailed ${at}`));
auth.on('error', (error) => events.push(`error ${error.message}`));

const policyOptions: PasswordPolicyOptions = {
  contextFields: ['username'],
  onRefusal: (_req, res, verdict) => res.json(verdict.reasons.map(({ code }) => code)),
};
const policy: PasswordPolicy = passwordPolicy(policyOptions);

const app = express().set('trust proxy', 'loopback').use(express.json(), auth).use('/meter', policy.widget);
app.get('/private', auth.required, (req, res) => res.json({ username: req.user?.username, roles: req.user?.roles }));
app.get('/staff', auth.requireRole('admin'), (_req, res) => res.end());
app.post('/newsletter', policy, (_req, res) => res.end());
app.get('/provider/:id', (req, res) => {
  const user: SecondFactorUser = { id: `google:${req.params.id}`, username: 'guest' };
  return auth.secondFactor.admit(req, res, user);
});
app.post('/forget/:id', async (req, res) => {
  await auth.secondFactor.passwordChanged(`google:${req.params.id}`);
  await auth.secondFactor.userRemoved(`google:${req.params.id}`);
  res.end();
});
app.post('/grant/:name', async (req, res) => {
  try {
    await auth.accounts.grant(req.params.name, 'editor');
    const account: AccountSummary | undefined = await auth.accounts.find(req.params.name);
    res.json(account?.roles);
  } catch (error) {
    const code: ErrorCode = error instanceof KeygaitError ? error.code : 'internal_error';
    res.sendStatus(ERROR_STATUS[code]);
  }
});
app.get('/libraries', async (_req, res) => {
  const { acceptable } = (await loadMeter({ siteWords: ['Acme'] })).check('Acme2027!!', {
    context: ['ada@example.org'],
  });
  const type = simulateTypist(24, { seed: 1 });
  const template = decodeTemplate(encodeTemplate(await learn(await enrol(Array.from({ length: 8 }, type)), [type()])));
  const { accepted } = verify(template, [type(), type(), type()], { strictness: 'relaxed' });
  res.json({ acceptable, accepted, ordered: thresholdOf('relaxed') < thresholdOf('strict') });
});
app.get('/heard', (_req, res) => res.json({ mails, events }));

await auth.ready;
app.listen(Number(PORT), 'localhost', () => console.log('Listening'));
