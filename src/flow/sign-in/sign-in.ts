import { findEmailHolder } from '../../accounts/mail/email-address.js';
import { notifyOwner } from '../../accounts/mail/send.js';
import { checkPassword, wrongPassword } from '../../accounts/passwords/check.js';
import { ratePassword } from '../../accounts/passwords/strength.js';
import { policyFor } from '../../accounts/policy.js';
import type { Services } from '../../accounts/services.js';
import { isRemembered, rememberBrowser } from '../../accounts/sessions/browsers.js';
import { type AccountTransaction, recordAttempt, withAccount } from '../../accounts/transaction.js';
import { userOf } from '../../accounts/user.js';
import type { Visitor } from '../../accounts/visitor.js';
import type { CheckedEntry, Entry, Text } from '../../factors/factor.js';
import { learnMonitored } from '../../factors/rhythm/monitor.js';
import { unpackSample } from '../../factors/rhythm/packing.js';
import { readTemplate } from '../../factors/rhythm/templates.js';
import { learnMisses, settleMatch, tryEntry, usableSample } from '../../factors/rhythm/tries.js';
import { spendProof } from '../../factors/strong-proof.js';
import { findAccountByName } from '../../store/accounts.js';
import { describeVerifying, firstFactorOf, proofOnlyReason } from '../steps/describe-step.js';
import { beginEnrolment } from '../steps/next-step.js';
import {
  openPending,
  readPending,
  type SignIn,
  savePending,
  type Verifying,
  withPending,
  withVisitor,
} from '../steps/pending.js';
import type { Step, StepResult } from '../steps/types.js';
import { demandClaim, hasReservedEnrolment, needsClaim, redeemClaim } from './claim.js';
import { finishWithoutProof, finishWithProof } from './complete-sign-in.js';
import { checkEntry } from './entries.js';
import { monitorSignIn } from './monitor.js';
import { type FirstFactorResult, openSignIn, refuseIfDisabled } from './open-sign-in.js';

export interface Credentials extends Omit<Entry, 'text'> {
  /** The name or the email, whichever the site signs in with. */
  username: string;
  password: string;
}

/** The sign-in form: the password first, then the second factor. */
export async function signIn(services: Services, visitor: Visitor, credentials: Credentials): Promise<StepResult> {
  const { username, password, sample, device } = credentials;
  const find = services.settings.signInWith === 'email' ? findEmailHolder : findAccountByName;
  const found = await find(services.store.reader, username);
  const { account, confirm } = await checkPassword(services, found ?? username, password, visitor);
  const policy = await policyFor(services, userOf(account));
  const hasWeakPassword = !ratePassword(services, password, account).acceptable;

  const goOn = (tx: AccountTransaction): Promise<Step> => {
    confirm(tx);
    const { passwordHash } = tx.account;
    return startSecondFactor(tx, { policy, passwordHash, hasWeakPassword, entry: { text: password, sample }, device });
  };
  return withAccount(services, account.id, visitor, withVisitor(goOn), () => wrongPassword(services));
}

/** The second half of a sign-in, after the password or the app's own check. docs/reference/flow.md has a diagram. */
export async function startSecondFactor(tx: AccountTransaction, first: FirstFactorResult): Promise<Step> {
  refuseIfDisabled(tx);
  await redeemClaim(tx);
  const isEnforced = first.policy.mode === 'enforce';
  if (isEnforced && needsClaim(tx) && !hasReservedEnrolment(tx)) await demandClaim(tx);

  const signIn = await openSignIn(tx, first);
  const { attempt, passwordHash } = signIn;
  if (!isEnforced) return monitorSignIn(tx, signIn, first.entry);
  if (!tx.account.enrolled || hasReservedEnrolment(tx)) {
    recordAttempt(tx, attempt);
    const wasFilledIn = first.entry ? !first.entry.sample : first.wasFilledIn;
    return beginEnrolment(tx, { passwordHash, device: attempt.device, wasFilledIn, signIn, warnings: {} });
  }
  if (isRemembered(tx.browser, tx.now) && !signIn.strongProofOnly) return finishWithoutProof(tx, signIn, 'remembered');

  if (!tx.browser) {
    tx.account.lastDoubtfulAt = attempt.at;
    notifyOwner(tx, 'new_browser');
  }
  return checkRhythm(tx, signIn, first.entry && { ...first.entry, of: 'password' }, 'form');
}

/** Where an entry was typed: in the sign-in form, or at the step that asks for another. */
type EntrySource = 'form' | 'step';

/** Checks one entry. The visitor is let in, or asked for more. */
async function checkRhythm(
  tx: AccountTransaction,
  signIn: SignIn,
  given: CheckedEntry | undefined,
  source: EntrySource,
): Promise<Step> {
  const { attempt } = signIn;
  // Where only a proof will do, the attempt is stored as one with a filled-in password is, and does not tell why.
  const sample = proofOnlyReason(tx, signIn) ? undefined : usableSample(tx, given?.sample, attempt.device);
  const entry = given && sample && { ...given, sample };
  if (entry) attempt.sampled = 1;
  const result = entry ? await tryEntry(tx, attempt, entry) : 'unscored';
  if (entry && result === 'match') {
    await settleMatch(tx, attempt, entry);
    return finishWithoutProof(tx, signIn, 'match');
  }

  const missed = result === 'no_match' ? entry?.of : undefined;
  if (missed) tx.account.lastDoubtfulAt = Math.max(tx.account.lastDoubtfulAt, attempt.at);
  tx.account.lastStoppedAt = Math.max(tx.account.lastStoppedAt, attempt.at);
  const verifying: Verifying = { ...signIn, stage: 'verify', ...nextQuestion(tx, signIn, missed, source) };
  recordAttempt(tx, attempt);
  (source === 'form' ? openPending : savePending)(tx, verifying);
  const step = describeVerifying(tx, verifying);
  const { next, reason, browser } = step;
  if (source === 'form') tx.emit('signInHeld', { next, reason, browser, address: tx.visitor.ip });
  return step;
}

function nextQuestion(
  tx: AccountTransaction,
  { attempt, passwordHash }: SignIn,
  missed: Text | undefined,
  source: EntrySource,
): Pick<Verifying, 'next' | 'reason'> {
  const hasTemplate = (text: Text): boolean => readTemplate(tx, text, attempt.device) !== undefined;
  if (missed) return { next: missed === 'password' ? 'retype' : 'phrase', reason: 'no_match' };
  if (hasTemplate('phrase')) return { next: 'phrase', reason: 'no_sample' };
  if (!passwordHash || !hasTemplate('password')) return { next: 'code', reason: 'no_template' };
  return { next: source === 'form' ? 'retype' : 'code', reason: 'no_sample' };
}

/** The password typed again, or the phrase. */
export async function verifyEntry(services: Services, visitor: Visitor, given: Entry): Promise<StepResult> {
  const found = await readPending(services, services.store.reader, visitor, ['verify']);
  const entry = await checkEntry(services, visitor, found, given);
  const check = async (tx: AccountTransaction, verifying: Verifying): Promise<Step> => {
    if (verifying.attempt.monitor) return describeVerifying(tx, verifying);
    verifying.attempt.device = entry.device ?? verifying.attempt.device;
    return checkRhythm(tx, verifying, entry, 'step');
  };
  return withPending(services, visitor, ['verify'], check, found.row.accountId);
}

export interface ProofRequest {
  code: string;
  /** Let this browser sign in with the password alone for 30 days. */
  remember?: boolean | undefined;
  /** The entries that missed in this sign-in were the owner's own, so the template may learn them. */
  typedByMe?: boolean | undefined;
}

/** A strong proof in place of the rhythm. */
export function verifyProof(services: Services, visitor: Visitor, request: ProofRequest): Promise<StepResult> {
  return withPending(services, visitor, ['verify'], async (tx, verifying) => {
    const { attempt, monitored } = verifying;
    const proof = await spendProof(tx, request.code, firstFactorOf(verifying));
    await learnMisses(tx, attempt.at, request.typedByMe === true);
    if (monitored) await learnMonitored(tx, attempt, unpackSample(monitored));
    const step = await finishWithProof(tx, verifying, proof);
    if (request.remember) await rememberBrowser(tx);
    return step;
  });
}
