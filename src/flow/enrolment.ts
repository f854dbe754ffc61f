import { changeCodes, issueRecoveryCodes, renewRecoveryCodes, tidyCode, wrongCode } from '../accounts/codes.js';
import { raiseEpoch } from '../accounts/logins.js';
import { notify } from '../accounts/mail.js';
import type { Services, StepResult, Visitor } from '../accounts/services.js';
import type { AccountTransaction } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import { stepOfCode } from '../factors/authenticator/index.js';
import { cohortFor, lendEntries } from '../factors/rhythm/cohort.js';
import { dropGathered } from '../factors/rhythm/monitor.js';
import { pack, unpack } from '../factors/rhythm/packing.js';
import { ENTRIES_TO_ENROL, fromBytes, toBytes, writeTemplate } from '../factors/rhythm/templates.js';
import { clearTries } from '../factors/rhythm/tries.js';
import { type Device, enrol, entryProblem } from '../rhythm/index.js';
import { finish, letIn, newEnrolment, offersFor } from './complete-sign-in.js';
import { describeEnrolling, factorsFor } from './describe-step.js';
import {
  type Enrolling,
  type Finished,
  readPending,
  savePending,
  textOf,
  withPending,
  wrongStep,
  wrongText,
} from './pending.js';
import type { DoneStep, EnrolStep, Entry, Factor, Text } from './steps.js';

const UNUSABLE = {
  no_sample: 'That was pasted or filled in, so it has no rhythm. Type it by hand, or use the phrase instead.',
  too_few_timings: 'Too little of that entry could be timed. Type it again in one go.',
  not_typed: 'That was not typed by hand, so it has no rhythm. Type it yourself, or use another way to sign in.',
  duplicate: 'That entry has the same timings as an earlier one. Type it again.',
  other_device: 'Make all the entries on the same kind of keyboard, in the same way.',
  untimed_device: 'Rhythm is not used on touch screens here. Use an authenticator app instead.',
};

const unusable = (problem: keyof typeof UNUSABLE): KeygaitError =>
  new KeygaitError('unusable_entry', UNUSABLE[problem], { details: { problem } });

const consentRequired = (): KeygaitError =>
  new KeygaitError('consent_required', 'Agree to have your typing timed, or use an authenticator app instead.');

/** Starts over with another factor or device. From `done`, that takes an offer: a match alone gives none. */
function restart(work: AccountTransaction, pending: Enrolling | Finished, factor: Factor, device: Device): Enrolling {
  if (pending.stage === 'done' ? pending.offers.length === 0 : pending.attempt?.monitor) throw wrongStep();
  if (!factorsFor(work.services.settings, device, pending.passwordHash).includes(factor)) {
    throw factor === 'password' && !pending.passwordHash ? wrongStep() : unusable('untimed_device');
  }
  return newEnrolment(work, { ...pending, factor, device });
}

export function chooseFactor(
  services: Services,
  visitor: Visitor,
  factor: Factor,
  device: Device | undefined,
): Promise<StepResult<EnrolStep>> {
  return withPending(services, visitor, ['enrol', 'done'], async (work, pending) => {
    const enrolling = restart(work, pending, factor, device ?? pending.device);
    await savePending(work, enrolling);
    return describeEnrolling(work, enrolling);
  });
}

/** The first entry settles the text and the device. */
function withEntry(work: AccountTransaction, pending: Enrolling | Finished, text: Text, entry: Entry): Enrolling {
  const device = entry.device ?? pending.device;
  const enrolling =
    pending.stage === 'enrol' && pending.entries.length ? pending : restart(work, pending, text, device);
  const earlier = enrolling.entries.map(unpack);
  const { sample } = entry;
  if (enrolling.factor !== text) throw wrongText();
  if (earlier.length === ENTRIES_TO_ENROL[text]) return enrolling;
  if (!sample) throw unusable('no_sample');
  if (enrolling.device !== device || earlier.some(({ hold }) => hold.length !== sample.hold.length))
    throw unusable('other_device');
  const problem = entryProblem(sample, earlier, { device });
  if (problem) throw unusable(problem);
  return { ...enrolling, entries: [...enrolling.entries, pack(sample)] };
}

/** Runs the genetic algorithm once the last entry is in, outside the transaction so that nobody waits on it. */
async function evolve(services: Services, visitor: Visitor): Promise<StepResult<EnrolStep>> {
  const { row, pending } = await readPending(services, services.store.reader, visitor, ['enrol']);
  const { factor, device, entries } = pending;
  if (factor === 'authenticator' || entries.length < ENTRIES_TO_ENROL[factor]) throw wrongStep();
  const cohort =
    factor === 'phrase' ? await cohortFor(services.store, services.store.reader, row.accountId, device) : [];
  const template = await enrol(entries.map(unpack), { device, ...(cohort.length && { cohort }) });

  return withPending(services, visitor, ['enrol'], async (work, current) => {
    if (current.entries.join() !== entries.join() || current.factor !== factor || current.device !== device)
      throw wrongStep();
    current.evolved = toBytes({ template, cohort: cohort.length }).toString('base64');
    await savePending(work, current);
    return describeEnrolling(work, current);
  });
}

/** Takes one entry, from the socket or from a request. Nothing is kept without consent. */
export async function addEntry(
  services: Services,
  visitor: Visitor,
  consent: boolean | undefined,
  entry: Entry,
): Promise<StepResult<EnrolStep>> {
  const text = await textOf(services, visitor, ['enrol', 'done'], entry.text);
  if (!consent) throw consentRequired();
  const advance = await withPending(services, visitor, ['enrol', 'done'], async (work, pending) => {
    const enrolling = withEntry(work, pending, text, entry);
    await savePending(work, enrolling);
    return describeEnrolling(work, enrolling);
  });
  return advance.step.remaining || advance.step.fitness ? advance : evolve(services, visitor);
}

async function storeFactor(work: AccountTransaction, enrolling: Enrolling, code: string | undefined): Promise<void> {
  const { factor, device, authenticatorSecret: secret, evolved } = enrolling;
  if (factor === 'authenticator') {
    const lastStep = stepOfCode(secret!, tidyCode(code ?? ''), work.now);
    if (!lastStep) throw wrongCode();
    await changeCodes(work, { authenticator: { secret: secret!, lastStep } });
    return work.emit('factorAdded', { factor });
  }
  if (!evolved) throw wrongStep();
  await writeTemplate(work, factor, fromBytes(Buffer.from(evolved, 'base64')));
  await (factor === 'phrase' ? lendEntries(work, device, enrolling.entries) : dropGathered(work));
  work.account.consentedAt ??= work.now;
  work.emit('factorAdded', { factor, device });
}

/** Stores the factor, the codes and the login together: an account is never half enrolled. */
async function complete(work: AccountTransaction, enrolling: Enrolling, code: string | undefined): Promise<DoneStep> {
  const { account } = work;
  const { attempt, passwordHash, device, notes } = enrolling;
  await storeFactor(work, enrolling, code);
  const issued = await (account.enrolled ? renewRecoveryCodes(work) : issueRecoveryCodes(work));
  account.enrolled = 1;
  await clearTries(work);
  await raiseEpoch(work);
  notify(work, 'factor_added');
  if (attempt) await letIn(work, attempt, 'enrolled');
  // The backups are offered with a sign-in's enrolment, and again while its recovery codes are still on show.
  const recoveryCodes = issued ?? notes.recoveryCodes;
  const offers = attempt || recoveryCodes ? offersFor(work, device, passwordHash) : [];
  const { fitness } = describeEnrolling(work, enrolling);
  const done = await finish(work, { passwordHash, device, offers, notes: { ...notes, recoveryCodes } });
  return { ...done, ...(fitness && { fitness }) };
}

/** Monitor mode asks only whether the owner may be timed, and hands out codes either way. */
async function answerConsent(
  work: AccountTransaction,
  { attempt }: Enrolling,
  consent: boolean | undefined,
): Promise<DoneStep> {
  work.account.consentedAt = consent ? work.now : null;
  const recoveryCodes = await issueRecoveryCodes(work);
  await raiseEpoch(work);
  await letIn(work, attempt!, 'monitored');
  return finish(work, { notes: { recoveryCodes } });
}

export interface EnrolRequest extends Partial<Entry> {
  consent?: boolean | undefined;
  code?: string | undefined;
}

/** A request at the `enrol` step: it takes an entry if there is one, and finishes as soon as nothing is missing. */
export async function continueEnrolment(
  services: Services,
  visitor: Visitor,
  request: EnrolRequest,
): Promise<StepResult> {
  const { consent, code, text } = request;
  const { pending } = await readPending(
    services,
    services.store.reader,
    visitor,
    text === undefined ? ['enrol'] : ['enrol', 'done'],
  );
  if (pending.stage === 'enrol' && pending.attempt?.monitor) {
    return withPending(services, visitor, ['enrol'], (work, enrolling) => answerConsent(work, enrolling, consent));
  }
  if (text !== undefined) {
    const advance = await addEntry(services, visitor, consent, { ...request, text });
    if (advance.step.remaining) return advance;
  } else if (pending.stage === 'enrol' && pending.factor !== 'authenticator') {
    if (!consent) throw consentRequired();
    if (pending.entries.length < ENTRIES_TO_ENROL[pending.factor]) {
      return withPending(services, visitor, ['enrol'], async (work, enrolling) => describeEnrolling(work, enrolling));
    }
    if (!pending.evolved) await evolve(services, visitor);
  }
  return withPending(services, visitor, ['enrol'], (work, enrolling) => complete(work, enrolling, code));
}
