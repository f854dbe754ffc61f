import { recordChange } from '../../accounts/change-log.js';
import { notifyOwner } from '../../accounts/mail/send.js';
import type { Services } from '../../accounts/services.js';
import { distrustSeenCookies, forgetBrowsers, knownBrowsers } from '../../accounts/sessions/browsers.js';
import { proofRequired } from '../../accounts/sessions/identity.js';
import { endOtherSessions, isCopiedSession } from '../../accounts/sessions/logins.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import type { Visitor } from '../../accounts/visitor.js';
import { removeCredentials } from '../../factors/credentials.js';
import type { CheckedEntry, EnrolmentInput, Entry } from '../../factors/factor.js';
import { type SecondFactorName, secondFactorNamed } from '../../factors/index.js';
import { recoveryCodes } from '../../factors/recovery-codes/index.js';
import { unusableEntry } from '../../factors/rhythm/enrolment.js';
import type { Device } from '../../rhythm/index.js';
import { offeredRecoveryCodes } from '../account/offered-codes.js';
import { makeFresh, needsProof, requireProof } from '../fresh-proof.js';
import { completeSignIn, withPasswordAdvice } from '../sign-in/complete-sign-in.js';
import { checkEntry } from '../sign-in/entries.js';
import { answerConsent } from '../sign-in/monitor.js';
import { describeEnrolling, enrollableFactors } from '../steps/describe-step.js';
import { finish, newEnrolment, offersFor } from '../steps/next-step.js';
import {
  type Enrolling,
  type Finished,
  type FoundPending,
  readPending,
  savePending,
  withPending,
  wrongStep,
} from '../steps/pending.js';
import type { DoneStep, EnrolStep, StepResult } from '../steps/types.js';

/** An offer takes no password, so a copy of a fresh session's cookie in another browser must not take it up. */
function requireOwnersProof(tx: AccountTransaction): void {
  requireProof(tx);
  if (isCopiedSession(tx)) throw proofRequired();
}

/** Starts over with another factor or device, or takes up an offer. A match alone brings no offer. */
function restart(
  tx: AccountTransaction,
  pending: Enrolling | Finished,
  factor: SecondFactorName,
  device: Device,
): Enrolling {
  if (pending.stage === 'done' && pending.offers.length === 0) throw wrongStep();
  if (pending.stage === 'done' || !pending.signIn) requireOwnersProof(tx);
  const isPossible = (on: Device): boolean =>
    enrollableFactors(tx, { ...pending, device: on }).some(({ name }) => name === factor);
  if (!isPossible(device)) throw isPossible('keyboard') ? unusableEntry('untimed_device') : wrongStep();
  return newEnrolment(tx, { ...pending, device }, factor);
}

export function chooseFactor(
  services: Services,
  visitor: Visitor,
  factor: SecondFactorName,
  device: Device | undefined,
): Promise<StepResult<EnrolStep>> {
  return withPending(services, visitor, ['enrol', 'done'], async (tx, pending) => {
    const enrolling = restart(tx, pending, factor, device ?? pending.device);
    savePending(tx, enrolling);
    return describeEnrolling(tx, enrolling);
  });
}

/** The first entry settles which text is being enrolled, and on which kind of device. */
async function enrolmentFor(
  services: Services,
  visitor: Visitor,
  pending: Enrolling | Finished,
  entry: CheckedEntry | undefined,
): Promise<Enrolling> {
  if (pending.stage === 'enrol') {
    const isEmpty = secondFactorNamed(pending.factor).enrolment.progress(pending.draft) === 'empty';
    const fits = !entry || (entry.of === pending.factor && (entry.device ?? pending.device) === pending.device);
    if (fits || !isEmpty) return pending;
  }
  if (!entry) throw wrongStep();
  await chooseFactor(services, visitor, entry.of, entry.device);
  return (await readPending(services, services.store.reader, visitor, ['enrol'])).pending;
}

export interface EnrolRequest extends Partial<Entry>, Omit<EnrolmentInput, 'entry' | 'visitor'> {}

/** Adds a request's input to the draft, outside any transaction, since hashing and evolving are slow. Then runs `next`. */
async function advanceDraft<S>(
  services: Services,
  visitor: Visitor,
  found: FoundPending<Enrolling | Finished>,
  { text, sample, device, consent, code, name }: EnrolRequest,
  next: (tx: AccountTransaction, enrolling: Enrolling) => Promise<S>,
): Promise<StepResult<S>> {
  const { accountId } = found.row;
  const entry = text === undefined ? undefined : await checkEntry(services, visitor, found, { text, sample, device });
  const before = await enrolmentFor(services, visitor, found.pending, entry);
  const { enrolment } = secondFactorNamed(before.factor);
  const draft = await enrolment.advance(services, accountId, before.draft, { entry, consent, code, name, visitor });

  const ifUnchanged = (tx: AccountTransaction, current: Enrolling): Promise<S> => {
    if (JSON.stringify(current) !== JSON.stringify(before)) throw wrongStep();
    return next(tx, { ...current, draft });
  };
  return withPending(services, visitor, ['enrol'], ifUnchanged, accountId);
}

async function saveProgress(tx: AccountTransaction, enrolling: Enrolling): Promise<EnrolStep> {
  savePending(tx, enrolling);
  return describeEnrolling(tx, enrolling);
}

/** Takes one entry from the socket, which cannot change the session and so never finishes the enrolment. */
export async function addEntry(services: Services, visitor: Visitor, request: EnrolRequest): Promise<EnrolStep> {
  const found = await readPending(services, services.store.reader, visitor, ['enrol']);
  return (await advanceDraft(services, visitor, found, request, saveProgress)).step;
}

/** A request at the `enrol` step: it takes what input there is, and finishes as soon as nothing is missing. */
export async function continueEnrolment(
  services: Services,
  visitor: Visitor,
  request: EnrolRequest,
): Promise<StepResult> {
  const { row, pending } = await readPending(services, services.store.reader, visitor, ['consent', 'enrol', 'done']);
  if (pending.stage === 'consent') return answerConsent(services, visitor, request.consent === true);
  // An offer has lapsed with its session's freshness, and must not go on telling right passwords from wrong.
  if (pending.stage === 'done') await withPending(services, visitor, ['done'], async (tx) => requireProof(tx));

  return advanceDraft<EnrolStep | DoneStep>(services, visitor, { row, pending }, request, async (tx, enrolling) => {
    const step = await saveProgress(tx, enrolling);
    if (secondFactorNamed(enrolling.factor).enrolment.progress(enrolling.draft) !== 'complete') return step;
    const done = await completeEnrolment(tx, enrolling);
    return { ...done, ...(step.fitness && { fitness: step.fitness }) };
  });
}

/** Monitor mode gave codes, and a known browser, to whoever first came with the password. */
export async function voidEarlierProofs(tx: AccountTransaction): Promise<void> {
  await removeCredentials(tx, recoveryCodes);
  await forgetBrowsers(
    tx,
    (await knownBrowsers(tx)).filter((browser) => browser !== tx.browser),
  );
  await distrustSeenCookies(tx);
}

/** Stores the factor, the codes and the login together, so that an account is never half enrolled. */
async function completeEnrolment(tx: AccountTransaction, enrolling: Enrolling): Promise<DoneStep> {
  const { account } = tx;
  const { factor, draft, signIn, passwordHash, device } = enrolling;
  // The progress is kept, so that the owner can give a proof and then finish.
  if (!signIn && needsProof(tx)) tx.commitAndRefuse(proofRequired());
  const isFirst = !account.enrolled;
  const credential = await secondFactorNamed(factor).enrolment.store(tx, draft);
  tx.emit('factorAdded', { factor, ...(credential.device && { device: credential.device }) });
  account.enrolled = 1;

  // Until now the password alone let anyone enrol, so whatever else it started must end.
  if (signIn || isFirst) await endOtherSessions(tx);
  if (signIn && !account.unfinished) await voidEarlierProofs(tx);
  if (signIn) await completeSignIn(tx, { ...signIn, passwordHash }, 'enrolled', { isProved: true });
  else if (isFirst) await makeFresh(tx);
  account.enrolmentBrowserId = null;
  await recordChange(tx, { kind: 'added', factor, id: credential.id });
  notifyOwner(tx, 'factor_added');

  // Other ways in are offered with a sign-in's enrolment, and again while its recovery codes are on show.
  const offers = offeredRecoveryCodes(tx) ? offersFor(tx, enrolling) : [];
  const done = await finish(tx, { passwordHash, device, offers, warnings: enrolling.warnings });
  return signIn ? withPasswordAdvice(done, signIn) : done;
}
