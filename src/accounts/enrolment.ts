import { KeygaitError } from '../errors.js';
import { type Device, enrol, entryProblem } from '../rhythm/index.js';
import { stepOfCode } from './authenticator.js';
import { changeCodes, issueRecoveryCodes, renewRecoveryCodes, tidyCode, wrongCode } from './codes.js';
import { cohortFor, lendEntries } from './cohort.js';
import { finish, letIn, newEnrolment, offersFor } from './conclude.js';
import type { Advance, Core, Visitor } from './core.js';
import { describeEnrolling, factorsFor } from './describe.js';
import { raiseEpoch } from './logins.js';
import { notify } from './mail.js';
import { dropGathered } from './monitor.js';
import { pack, unpack } from './packing.js';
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
import { ENTRIES_TO_ENROL, fromBytes, toBytes, writeTemplate } from './templates.js';
import { clearTries } from './tries.js';
import type { Work } from './work.js';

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
function restart(work: Work, pending: Enrolling | Finished, factor: Factor, device: Device): Enrolling {
  if (pending.stage === 'done' ? pending.offers.length === 0 : pending.attempt?.monitor) throw wrongStep();
  if (!factorsFor(work.core.settings, device, pending.passwordHash).includes(factor)) {
    throw factor === 'password' && !pending.passwordHash ? wrongStep() : unusable('untimed_device');
  }
  return newEnrolment(work, { ...pending, factor, device });
}

export function chooseFactor(
  core: Core,
  visitor: Visitor,
  factor: Factor,
  device: Device | undefined,
): Promise<Advance<EnrolStep>> {
  return withPending(core, visitor, ['enrol', 'done'], async (work, pending) => {
    const enrolling = restart(work, pending, factor, device ?? pending.device);
    await savePending(work, enrolling);
    return describeEnrolling(work, enrolling);
  });
}

/** The first entry settles the text and the device. */
function withEntry(work: Work, pending: Enrolling | Finished, text: Text, entry: Entry): Enrolling {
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
async function evolve(core: Core, visitor: Visitor): Promise<Advance<EnrolStep>> {
  const { row, pending } = await readPending(core, core.store.reader, visitor, ['enrol']);
  const { factor, device, entries } = pending;
  if (factor === 'authenticator' || entries.length < ENTRIES_TO_ENROL[factor]) throw wrongStep();
  const cohort = factor === 'phrase' ? await cohortFor(core.store, core.store.reader, row.accountId, device) : [];
  const template = await enrol(entries.map(unpack), { device, ...(cohort.length && { cohort }) });

  return withPending(core, visitor, ['enrol'], async (work, current) => {
    if (current.entries.join() !== entries.join() || current.factor !== factor || current.device !== device)
      throw wrongStep();
    current.evolved = toBytes({ template, cohort: cohort.length }).toString('base64');
    await savePending(work, current);
    return describeEnrolling(work, current);
  });
}

/** Takes one entry, from the socket or from a request. Nothing is kept without consent. */
export async function addEntry(
  core: Core,
  visitor: Visitor,
  consent: boolean | undefined,
  entry: Entry,
): Promise<Advance<EnrolStep>> {
  const text = await textOf(core, visitor, ['enrol', 'done'], entry.text);
  if (!consent) throw consentRequired();
  const advance = await withPending(core, visitor, ['enrol', 'done'], async (work, pending) => {
    const enrolling = withEntry(work, pending, text, entry);
    await savePending(work, enrolling);
    return describeEnrolling(work, enrolling);
  });
  return advance.step.remaining || advance.step.fitness ? advance : evolve(core, visitor);
}

async function storeFactor(work: Work, enrolling: Enrolling, code: string | undefined): Promise<void> {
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
async function complete(work: Work, enrolling: Enrolling, code: string | undefined): Promise<DoneStep> {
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
async function answerConsent(work: Work, { attempt }: Enrolling, consent: boolean | undefined): Promise<DoneStep> {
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
export async function continueEnrolment(core: Core, visitor: Visitor, request: EnrolRequest): Promise<Advance> {
  const { consent, code, text } = request;
  const { pending } = await readPending(
    core,
    core.store.reader,
    visitor,
    text === undefined ? ['enrol'] : ['enrol', 'done'],
  );
  if (pending.stage === 'enrol' && pending.attempt?.monitor) {
    return withPending(core, visitor, ['enrol'], (work, enrolling) => answerConsent(work, enrolling, consent));
  }
  if (text !== undefined) {
    const advance = await addEntry(core, visitor, consent, { ...request, text });
    if (advance.step.remaining) return advance;
  } else if (pending.stage === 'enrol' && pending.factor !== 'authenticator') {
    if (!consent) throw consentRequired();
    if (pending.entries.length < ENTRIES_TO_ENROL[pending.factor]) {
      return withPending(core, visitor, ['enrol'], async (work, enrolling) => describeEnrolling(work, enrolling));
    }
    if (!pending.evolved) await evolve(core, visitor);
  }
  return withPending(core, visitor, ['enrol'], (work, enrolling) => complete(work, enrolling, code));
}
