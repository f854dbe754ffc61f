import { makeBrowserKnown } from '../../accounts/sessions/browsers.js';
import { isTrustedSession, startLogin } from '../../accounts/sessions/logins.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { recordAttempt } from '../../accounts/transaction.js';
import type { StrongProof } from '../../factors/factor.js';
import { secondFactorNamed } from '../../factors/index.js';
import {
  hasSavedRecoveryCodes,
  isShortOfRecoveryCodes,
  offerRecoveryCodesIfShort,
} from '../../factors/recovery-codes/index.js';
import { giveBackOwnTries } from '../../factors/rhythm/tries.js';
import type { Outcome } from '../../store/tables.js';
import { confirmNewPassword } from '../account/new-password.js';
import { enrolIfNoFactor, finish, offersFor } from '../steps/next-step.js';
import type { SignIn } from '../steps/pending.js';
import type { DoneStep, EnrolStep, Warnings } from '../steps/types.js';
import { takeWarnings } from './warnings.js';

/** Call it only for a request that is known to be the owner's, or a thief could have the warnings sent in a foreign language. */
function followLanguage({ account, visitor }: AccountTransaction): void {
  if (visitor.language && !account.languageIsFixed) account.language = visitor.language;
}

/** What a strong proof or a first enrolment gives the browser that it was made in. */
export async function trustBrowser(tx: AccountTransaction): Promise<void> {
  await giveBackOwnTries(tx);
  await makeBrowserKnown(tx);
  followLanguage(tx);
}

/** The only way in: records the sign-in as complete, and starts its login. Gives what the owner should be told. */
export async function completeSignIn(
  tx: AccountTransaction,
  { attempt, passwordHash }: SignIn,
  by: Exclude<Outcome, 'open'>,
  { isProved } = { isProved: false },
): Promise<Warnings> {
  const { account, visitor, now } = tx;
  recordAttempt(tx, { ...attempt, outcome: by });
  if (isProved) await trustBrowser(tx);
  startLogin(tx, { at: attempt.at, provedAt: isProved ? now : null, passwordChecked: passwordHash ? 1 : 0 });
  account.unfinished = 0;
  if (tx.browser) tx.browser.lastUsedAt = now;
  if (tx.browser) followLanguage(tx);
  visitor.renewCookies = tx.browser !== undefined;
  if (account.passwordUnconfirmed && passwordHash && isTrustedSession(tx)) await confirmNewPassword(tx);
  if (isProved) await offerRecoveryCodesIfShort(tx);
  tx.emit('signIn', { by, address: visitor.ip, browser: attempt.browser! });
  return attempt.monitor ? {} : takeWarnings(tx, attempt);
}

/** That a password is weak is said in the reply alone. Stored, it would show a thief which hashes to attack. */
export function withPasswordAdvice(
  done: DoneStep,
  { attempt, hasWeakPassword }: Omit<SignIn, 'passwordHash'>,
): DoneStep {
  return hasWeakPassword && !attempt.monitor ? { changePassword: 'weak', ...done } : done;
}

/** Ends a sign-in in which no strong proof was given. */
export async function finishWithoutProof(
  tx: AccountTransaction,
  signIn: SignIn,
  by: Exclude<Outcome, 'open' | 'code' | 'passkey' | 'enrolled'>,
): Promise<DoneStep> {
  const warnings = await completeSignIn(tx, signIn, by);
  return withPasswordAdvice(await finish(tx, { warnings }), signIn);
}

/** Ends a sign-in in which a strong proof was given, and offers what would spare the owner the next one. */
export async function finishWithProof(
  tx: AccountTransaction,
  signIn: SignIn,
  given?: StrongProof,
): Promise<DoneStep | EnrolStep> {
  const { attempt, passwordHash } = signIn;
  const { device } = attempt;
  const warnings = await completeSignIn(tx, signIn, 'code', { isProved: true });
  // New codes come first, or enrolments that are given up would use the last old ones with the new ones unseen.
  const mayEnrol = !attempt.monitor && !(hasSavedRecoveryCodes(tx) && isShortOfRecoveryCodes(tx));
  const enrolment = mayEnrol && (await enrolIfNoFactor(tx, { passwordHash, device, warnings }));
  if (enrolment) return enrolment;

  // Someone whose rhythm was tried and failed has no use for another template.
  const wantsRhythm = attempt.tries === 0 && !attempt.monitor;
  const offers = offersFor(tx, { passwordHash, device, signIn }).filter(
    (name) => !given?.isEffortless && (wantsRhythm || secondFactorNamed(name).proof),
  );
  return withPasswordAdvice(await finish(tx, { passwordHash, device, offers, warnings }), signIn);
}
