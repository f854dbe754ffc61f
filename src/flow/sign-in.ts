import { hasAuthenticator, recoveryCodesLeft, spendCode } from '../accounts/codes.js';
import { leave, rememberBrowser, rememberedBrowser } from '../accounts/logins.js';
import { nameKey, userOf } from '../accounts/names.js';
import { checkPassword, wrongPassword } from '../accounts/passwords.js';
import type { Mode, Services, StepResult, Visitor } from '../accounts/services.js';
import { type AccountTransaction, advancing, withAccount } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import { learnQuietly, scoreQuietly } from '../factors/rhythm/monitor.js';
import { pack, unpack } from '../factors/rhythm/packing.js';
import { readTemplate } from '../factors/rhythm/templates.js';
import { MAX_TRIES, type SignIn, settleTries, triesFromElsewhere, tryEntry } from '../factors/rhythm/tries.js';
import type { Device, Sample } from '../rhythm/index.js';
import { findAccount } from '../store/accounts.js';
import { saveAttempt } from '../store/attempts.js';
import type { Attempt } from '../store/tables.js';
import { demandClaim, needsClaim, redeemClaim, suggestClaim } from './claim.js';
import { beginEnrolment, concludeByCode, finish, letIn } from './complete-sign-in.js';
import { describeVerifying } from './describe-step.js';
import { openPending, readPending, savePending, textOf, type Verifying, withPending } from './pending.js';
import type { Entry, Step, Text, User, VerifyStep } from './steps.js';

/** Asked outside any transaction, since the app's function may be slow. Any answer but `monitor` enforces. */
export async function modeOf({ settings }: Services, user: User): Promise<Mode> {
  const { mode } = settings.rhythm;
  return (typeof mode === 'function' ? await mode(user) : mode) === 'monitor' ? 'monitor' : 'enforce';
}

export interface FirstFactorResult {
  mode: Mode;
  /** A hash of the password that was given, if one was. */
  passwordHash: string | null;
  sample?: Sample | undefined;
  device?: Device | undefined;
}

async function earlierVisit({ services, db, account, visitor }: AccountTransaction): Promise<number | undefined> {
  if (!visitor.pendingId) return undefined;
  const found = await readPending(services, db, visitor, ['verify']).catch((error) => {
    if (error.code === 'database_unavailable') throw error;
  });
  return found?.row.accountId === account.id ? found.pending.visit : undefined;
}

/** Starts a sign-in whose first factor has passed. Whoever the visitor was before, they are no longer. */
export async function openSignIn(
  work: AccountTransaction,
  { mode, passwordHash, sample, device }: FirstFactorResult,
): Promise<SignIn> {
  const { account, visitor } = work;
  if (account.disabled) work.refuse(new KeygaitError('account_disabled', 'This account has been disabled.'));
  const at = Math.max(work.now, account.lastAttemptAt + 1);
  const visit = (await earlierVisit(work)) ?? at;
  account.lastAttemptAt = at;
  await leave(work);
  const attempt: Attempt = {
    accountId: account.id,
    at,
    outcome: 'open',
    monitor: mode === 'monitor' ? 1 : 0,
    device: device ?? 'keyboard',
    text: null,
    sampled: sample ? 1 : 0,
    tries: 0,
    score: null,
    matched: 0,
    label: null,
    address: visitor.address,
    agent: visitor.agent,
  };
  return { attempt, passwordHash, visit };
}

type Question = Pick<VerifyStep, 'next' | 'reason'>;

/** What to ask for when an entry did not get the visitor in. `retyped` is false for the sign-in form itself. */
function nextQuestion(work: AccountTransaction, signIn: SignIn, tried: Text | undefined, retyped: boolean): Question {
  const has = (text: Text): boolean => readTemplate(work, text, signIn.attempt.device) !== undefined;
  if (work.account.tries >= MAX_TRIES) return { next: 'code', reason: 'tries_spent' };
  if (tried) return { next: tried === 'password' ? 'retype' : 'phrase', reason: 'no_match' };
  if (has('phrase')) return { next: 'phrase', reason: 'no_sample' };
  if (!signIn.passwordHash || !has('password')) return { next: 'code', reason: 'no_template' };
  return { next: retyped ? 'code' : 'retype', reason: 'no_sample' };
}

/** Judges one entry: the visitor is let in, or asked for more. */
async function judge(
  work: AccountTransaction,
  signIn: SignIn,
  text: Text,
  sample: Sample | undefined,
  retyped: boolean,
): Promise<Step> {
  const result = sample ? await tryEntry(work, signIn, text, sample) : 'unscored';
  if (result === 'match') {
    const failedTries = triesFromElsewhere(work, signIn);
    await settleTries(work, signIn, { text, sample: sample! });
    await letIn(work, signIn.attempt, 'match');
    return finish(work, { notes: { failedTries } });
  }
  const question = nextQuestion(work, signIn, result === 'no_match' ? text : undefined, retyped);
  return ask(work, { ...signIn, stage: 'verify', ...question }, retyped ? savePending : openPending);
}

async function ask(work: AccountTransaction, verifying: Verifying, keep: typeof savePending): Promise<VerifyStep> {
  await saveAttempt(work.db, verifying.attempt);
  await keep(work, verifying);
  return describeVerifying(work, verifying);
}

async function admitMonitored(work: AccountTransaction, signIn: SignIn, given: Sample | undefined): Promise<Step> {
  const { attempt, passwordHash } = signIn;
  const sample = work.account.consentedAt === null ? undefined : given;
  if (sample) await scoreQuietly(work, attempt, sample);
  if (hasAuthenticator(work) && !(await rememberedBrowser(work))) {
    const watched = sample && pack(sample);
    return ask(work, { ...signIn, stage: 'verify', next: 'code', reason: 'no_template', watched }, openPending);
  }
  if (needsClaim(work)) {
    // Monitoring never blocks, but recovery codes wait for the link: they would be the thief's claim.
    await suggestClaim(work);
  } else if (!work.account.enrolled && !recoveryCodesLeft(work)) {
    return beginEnrolment(work, { passwordHash, device: attempt.device, attempt, notes: {} });
  }
  if (sample) await learnQuietly(work, attempt, sample);
  await letIn(work, attempt, 'monitored');
  return finish(work);
}

/** The second half of a sign-in, after the password or the app's own check. It reads as the diagram in the docs. */
export async function admit(work: AccountTransaction, arrival: FirstFactorResult): Promise<Step> {
  const claimed = await redeemClaim(work);
  if (!claimed && !work.account.disabled && arrival.mode === 'enforce' && needsClaim(work)) await demandClaim(work);
  const signIn = await openSignIn(work, arrival);
  const { attempt, passwordHash } = signIn;

  if (claimed || (!attempt.monitor && !work.account.enrolled)) {
    return beginEnrolment(work, { passwordHash, device: attempt.device, attempt, notes: {} });
  }
  if (attempt.monitor) return admitMonitored(work, signIn, arrival.sample);
  if (await rememberedBrowser(work)) {
    await letIn(work, attempt, 'remembered');
    return finish(work, { notes: { failedTries: triesFromElsewhere(work, signIn) } });
  }
  return judge(work, signIn, 'password', arrival.sample, false);
}

export interface Credentials extends Omit<Entry, 'text'> {
  username: string;
  password: string;
}

export async function signIn(
  services: Services,
  visitor: Visitor,
  { username, password, sample, device }: Credentials,
): Promise<StepResult> {
  const key = nameKey(username);
  const proof = await checkPassword(
    services,
    key,
    await findAccount(services.store.reader, 'usernameKey', key),
    password,
    visitor,
  );
  const mode = await modeOf(services, userOf(proof.account));
  const arrive = async (work: AccountTransaction): Promise<Step> => {
    await proof.confirm(work);
    return admit(work, { mode, passwordHash: work.account.passwordHash, sample, device });
  };
  return withAccount(services, proof.account.id, visitor, advancing(arrive), wrongPassword);
}

export async function verifyEntry(services: Services, visitor: Visitor, entry: Entry): Promise<StepResult> {
  const text = await textOf(services, visitor, ['verify'], entry.text);
  return withPending(services, visitor, ['verify'], async (work, verifying) => {
    const { attempt } = verifying;
    if (attempt.monitor) return describeVerifying(work, verifying);
    attempt.device = entry.device ?? attempt.device;
    if (entry.sample) attempt.sampled = 1;
    return judge(work, verifying, text, entry.sample, true);
  });
}

export function verifyCode(services: Services, visitor: Visitor, code: string, remember: boolean): Promise<StepResult> {
  return withPending(services, visitor, ['verify'], async (work, verifying) => {
    await spendCode(work, code);
    if (verifying.watched) await learnQuietly(work, verifying.attempt, unpack(verifying.watched));
    if (remember) await rememberBrowser(work);
    return concludeByCode(work, verifying);
  });
}
