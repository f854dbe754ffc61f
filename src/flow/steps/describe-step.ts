import { browserKind } from '../../accounts/sessions/browsers.js';
import { isFresh } from '../../accounts/sessions/identity.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { userOf } from '../../accounts/user.js';
import { SECOND_FACTORS, type SecondFactor, type SecondFactorName, secondFactorNamed } from '../../factors/index.js';
import { listTemplates, readTemplate } from '../../factors/rhythm/templates.js';
import { triesLeft } from '../../factors/rhythm/tries.js';
import { availableProofs, type FirstFactor } from '../../factors/strong-proof.js';
import type { Device } from '../../rhythm/index.js';
import { offeredRecoveryCodes } from '../account/offered-codes.js';
import { isOwnUnfinished } from '../sign-up/unfinished.js';
import type { Consenting, Enrolling, Finished, Pending, SignIn, Verifying } from './pending.js';
import type { DoneStep, EnrolStep, ProofOnlyReason, Step, VerifyStep } from './types.js';

export const firstFactorOf = ({ passwordHash }: SignIn): FirstFactor => ({ passwordChecked: passwordHash !== null });

/** Asked anew at each request, since another session may have spent the tries meanwhile. */
export function proofOnlyReason(tx: AccountTransaction, signIn: SignIn): ProofOnlyReason | undefined {
  if (signIn.attempt.monitor) return undefined;
  if (signIn.strongProofOnly) return 'proof_required';
  if (!tx.browser && tx.account.reportedAt !== null) return 'reported';
  // An account with no strong proof at all would be locked out by this.
  if (!tx.browser && signIn.hasWeakPassword && availableProofs(tx, firstFactorOf(signIn)).length)
    return 'weak_password';
  return triesLeft(tx) ? undefined : 'tries_spent';
}

/** Whether the visitor's client could enrol a factor. One that it does not know of would be a dead end. */
export const isSupported = ({ visitor }: AccountTransaction, name: SecondFactorName): boolean =>
  !secondFactorNamed(name).enrolment.needsSupport || visitor.supports?.includes(name) === true;

/** What can be enrolled here, in the order in which it is offered. */
export function enrollableFactors(
  tx: AccountTransaction,
  { device, passwordHash, signIn }: Pick<Enrolling, 'device' | 'passwordHash' | 'signIn'>,
): SecondFactor[] {
  return SECOND_FACTORS.filter(
    ({ enrolment, proof }) =>
      enrolment.isPossible(tx, device, passwordHash !== null) && (proof || !signIn?.strongProofOnly),
  );
}

function isNewDevice(tx: AccountTransaction, device: Device): boolean {
  const templates = listTemplates(tx);
  return templates.length > 0 && templates.every((template) => template.device !== device);
}

/** The offer that would spare each later sign-in on a new kind of device its code. */
function setupFor(tx: AccountTransaction, device: Device, offers: SecondFactorName[]): SecondFactorName | undefined {
  const hasPasskeyHere = !secondFactorNamed('passkey').enrolment.isLacking(tx, device);
  if (!isNewDevice(tx, device) || hasPasskeyHere) return undefined;
  // Whether or not the password was filled in, a passkey that the device itself can hold is the least work.
  const occasion = { device, wasFilledIn: true };
  return offers.find((name) => secondFactorNamed(name).enrolment.suitsAsDefault?.(tx, occasion) ?? true);
}

function awaitsConfirmation({ services, account }: AccountTransaction): boolean {
  return (
    services.settings.sendMail !== undefined &&
    account.source === 'register' &&
    account.email !== null &&
    !account.emailVerified
  );
}

export function describeVerifying(tx: AccountTransaction, verifying: Verifying): VerifyStep {
  const { attempt, next, reason } = verifying;
  const proofOnly = proofOnlyReason(tx, verifying);
  const takesRhythm = !proofOnly && reason !== 'no_template';
  return {
    next: proofOnly ? 'code' : next,
    username: tx.account.username,
    reason: proofOnly ?? reason,
    triesLeft: takesRhythm ? triesLeft(tx) : 0,
    ...(takesRhythm && readTemplate(tx, 'phrase', attempt.device) && { phrase: tx.services.phrase }),
    codes: availableProofs(tx, firstFactorOf(verifying)).map(({ name }) => name),
    browser: browserKind(tx),
    ...firstFactorOf(verifying),
    canLearnMisses: tx.browser !== undefined && !attempt.monitor && attempt.tries > 0,
    ...(!attempt.monitor && isNewDevice(tx, attempt.device) && { newDevice: true }),
    ...(awaitsConfirmation(tx) && { emailUnconfirmed: true }),
  };
}

function enrolFacts({
  services,
  account,
}: AccountTransaction): Pick<EnrolStep, 'next' | 'username' | 'touch' | 'phrase'> {
  return { next: 'enrol', username: account.username, touch: services.settings.rhythm.touch, phrase: services.phrase };
}

export function describeEnrolling(tx: AccountTransaction, enrolling: Enrolling): EnrolStep {
  const { factor, device, draft, signIn } = enrolling;
  return {
    ...enrolFacts(tx),
    ...secondFactorNamed(factor).enrolment.describe(tx, draft),
    factor,
    factors: enrollableFactors(tx, enrolling)
      .map(({ name }) => name)
      .filter((name) => name === factor || isSupported(tx, name)),
    device,
    optional: !signIn,
    monitor: false,
    ...(isOwnUnfinished(tx.account, tx.visitor) && { canChooseAgain: true }),
  };
}

function describeConsenting(tx: AccountTransaction, { attempt: { device } }: Consenting): EnrolStep {
  return {
    ...enrolFacts(tx),
    factor: 'password',
    factors: [],
    device,
    total: 0,
    remaining: 0,
    optional: false,
    monitor: true,
  };
}

/** Signed in, with nothing to show. */
export const plainDone = ({ account }: AccountTransaction): DoneStep => ({ next: 'done', user: userOf(account) });

/** Signed in, with all that there is to show. */
export function describeFinished(tx: AccountTransaction, finished?: Finished): DoneStep {
  const recoveryCodes = offeredRecoveryCodes(tx);
  const hasPassword = tx.account.passwordHash !== null || tx.login?.passwordChecked === 1;
  const offers = finished?.offers.filter((name) => isSupported(tx, name)) ?? [];
  const hasOffers = finished && offers.length > 0 && isFresh(tx.login, tx.now);
  const setup = hasOffers && setupFor(tx, finished.device, offers);
  return {
    ...plainDone(tx),
    ...finished?.warnings,
    ...(recoveryCodes && { recoveryCodes }),
    ...(hasOffers && { offers, device: finished.device }),
    ...(setup && { newDevice: true, offers: [setup, ...offers.filter((name) => name !== setup)] }),
    ...(tx.account.reportedAt !== null && hasPassword && { changePassword: 'reported' }),
  };
}

export function describePending(tx: AccountTransaction, pending: Pending): Step {
  switch (pending.stage) {
    case 'verify':
      return describeVerifying(tx, pending);
    case 'consent':
      return describeConsenting(tx, pending);
    case 'enrol':
      return describeEnrolling(tx, pending);
    case 'done':
      return describeFinished(tx, pending);
  }
}
