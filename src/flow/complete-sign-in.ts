import { hasAuthenticator, isShortOfCodes, renewRecoveryCodes } from '../accounts/codes.js';
import { startLogin } from '../accounts/logins.js';
import { hasSeenBrowser, seenTokenFor } from '../accounts/throttles.js';
import type { AccountTransaction } from '../accounts/transaction.js';
import { newAuthenticatorSecret } from '../factors/authenticator/index.js';
import { listTemplates, readTemplate } from '../factors/rhythm/templates.js';
import { type SignIn, settleTries, triesFromElsewhere } from '../factors/rhythm/tries.js';
import type { Device } from '../rhythm/index.js';
import { saveAttempt } from '../store/attempts.js';
import type { Attempt, Outcome } from '../store/tables.js';
import { describeEnrolling, describeFinished, factorsFor } from './describe-step.js';
import { closePending, type Enrolling, type Finished, openPending } from './pending.js';
import type { DoneStep, EnrolStep, Factor } from './steps.js';

export const hasFactor = (work: AccountTransaction): boolean =>
  listTemplates(work).length > 0 || hasAuthenticator(work);

/** The factors that the account lacks on a device. Rhythm is not offered to someone who has not agreed to be timed. */
export function offersFor(work: AccountTransaction, device: Device, passwordHash: string | null): Factor[] {
  return factorsFor(work.services.settings, device, passwordHash).filter((factor) =>
    factor === 'authenticator'
      ? !hasAuthenticator(work)
      : work.account.consentedAt !== null && !readTemplate(work, factor, device),
  );
}

export type EnrolmentStart = Pick<Enrolling, 'passwordHash' | 'device' | 'attempt' | 'notes'> & { factor?: Factor };

export function newEnrolment(
  work: AccountTransaction,
  { passwordHash, device, attempt, notes, factor }: EnrolmentStart,
): Enrolling {
  const possible = factorsFor(work.services.settings, device, passwordHash);
  const chosen = attempt?.monitor ? 'password' : factor && possible.includes(factor) ? factor : possible[0]!;
  const authenticatorSecret = chosen === 'authenticator' ? newAuthenticatorSecret() : undefined;
  return { stage: 'enrol', passwordHash, device, attempt, notes, factor: chosen, entries: [], authenticatorSecret };
}

/** Callers have established the right to enrol: a first factor, a code, or an admin's link. */
export async function beginEnrolment(work: AccountTransaction, start: EnrolmentStart): Promise<EnrolStep> {
  const enrolling = newEnrolment(work, start);
  if (start.attempt) await saveAttempt(work.db, start.attempt);
  await openPending(work, enrolling);
  return describeEnrolling(work, enrolling);
}

/** Answers `done` to someone who is signed in, and keeps what they have yet to see across a reload. */
export async function finish(work: AccountTransaction, rest: Partial<Omit<Finished, 'stage'>> = {}): Promise<DoneStep> {
  const finished: Finished = { stage: 'done', passwordHash: null, device: 'keyboard', offers: [], notes: {}, ...rest };
  const { offers, notes } = finished;
  await (offers.length || notes.recoveryCodes || notes.failedTries ? openPending(work, finished) : closePending(work));
  return describeFinished(work, finished);
}

/** The only way in: records the sign-in as complete, and starts its login. */
export async function letIn(work: AccountTransaction, attempt: Attempt, by: Exclude<Outcome, 'open'>): Promise<void> {
  const { services, account, visitor } = work;
  await saveAttempt(work.db, { ...attempt, outcome: by });
  await startLogin(work, attempt.at);
  if (!hasSeenBrowser(services, account.id, visitor)) visitor.seenToken = seenTokenFor(services, account.id);
  work.emit('signIn', { by, address: visitor.address });
}

/** Ends a sign-in for which a code was given. An account left with no factor enrols one first. */
export async function concludeByCode(work: AccountTransaction, signIn: SignIn): Promise<DoneStep | EnrolStep> {
  const { attempt, passwordHash } = signIn;
  const { device } = attempt;
  const failedTries = triesFromElsewhere(work, signIn);
  await settleTries(work, signIn);
  // With few codes left, a new set comes first: abandoned enrolments must not use up the last.
  if (!attempt.monitor && !hasFactor(work) && !isShortOfCodes(work)) {
    return beginEnrolment(work, { passwordHash, device, attempt, notes: { failedTries } });
  }
  await letIn(work, attempt, 'code');
  // Someone whose rhythm was tried and failed has no use for a second template.
  const wantsTemplate = attempt.score === null && !attempt.monitor;
  const offers = offersFor(work, device, passwordHash).filter((factor) => wantsTemplate || factor === 'authenticator');
  return finish(work, {
    passwordHash,
    device,
    offers,
    notes: { failedTries, recoveryCodes: await renewRecoveryCodes(work) },
  });
}
