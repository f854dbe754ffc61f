import { codeKinds } from '../accounts/codes.js';
import { userOf } from '../accounts/names.js';
import type { Settings } from '../accounts/services.js';
import type { AccountTransaction } from '../accounts/transaction.js';
import { describeAuthenticator } from '../factors/authenticator/index.js';
import { ENTRIES_TO_ENROL, fromBytes, isTimed, templateName } from '../factors/rhythm/templates.js';
import { MAX_TRIES } from '../factors/rhythm/tries.js';
import type { Device } from '../rhythm/index.js';
import type { Enrolling, Finished, Pending, Verifying } from './pending.js';
import type { DoneStep, EnrolStep, Factor, Step, VerifyStep } from './steps.js';

/** What can be enrolled on a device, the usual choice first. */
export function factorsFor(settings: Settings, device: Device, passwordHash: string | null): Factor[] {
  if (!isTimed(settings, device)) return ['authenticator'];
  return passwordHash ? ['password', 'phrase', 'authenticator'] : ['phrase', 'authenticator'];
}

export function describeVerifying(work: AccountTransaction, { next, reason, attempt }: Verifying): VerifyStep {
  // Another session may have spent the tries since this step was set.
  const spent = !attempt.monitor && work.account.tries >= MAX_TRIES;
  const open = !spent && reason !== 'no_template' && reason !== 'tries_spent';
  return {
    next: spent ? 'code' : next,
    username: work.account.username,
    reason: spent ? 'tries_spent' : reason,
    triesLeft: open ? MAX_TRIES - work.account.tries : 0,
    ...(open && work.secrets.updatedAt(templateName('phrase', attempt.device)) && { phrase: work.services.phrase }),
    codes: codeKinds(work),
  };
}

export function describeEnrolling({ services, account }: AccountTransaction, pending: Enrolling): EnrolStep {
  const { factor, device, entries, evolved, authenticatorSecret, attempt } = pending;
  const monitor = attempt?.monitor === 1;
  const total = factor === 'authenticator' || monitor ? 0 : ENTRIES_TO_ENROL[factor];
  return {
    next: 'enrol',
    username: account.username,
    factor,
    factors: monitor ? [] : factorsFor(services.settings, device, pending.passwordHash),
    device,
    touch: services.settings.rhythm.touch,
    phrase: services.phrase,
    total,
    remaining: total - entries.length,
    optional: !attempt,
    monitor,
    ...(evolved && { fitness: fromBytes(Buffer.from(evolved, 'base64')).template.fitness }),
    ...(authenticatorSecret && {
      authenticator: describeAuthenticator(authenticatorSecret, services.settings.siteName, account.username),
    }),
  };
}

export function describeFinished({ account }: AccountTransaction, { notes, offers, device }: Finished): DoneStep {
  return {
    next: 'done',
    user: userOf(account),
    ...(notes.recoveryCodes && { recoveryCodes: notes.recoveryCodes }),
    ...(notes.failedTries && { failedTries: notes.failedTries }),
    ...(offers.length && { offers, device }),
  };
}

export function describe(work: AccountTransaction, pending: Pending): Step {
  if (pending.stage === 'verify') return describeVerifying(work, pending);
  return pending.stage === 'enrol' ? describeEnrolling(work, pending) : describeFinished(work, pending);
}
