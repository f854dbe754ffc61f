import type { Services } from '../../accounts/services.js';
import { identify } from '../../accounts/sessions/identity.js';
import { endOwnSession, withLogin } from '../../accounts/sessions/logins.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import type { Visitor } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import { markRecoveryCodesSaved } from '../../factors/recovery-codes/index.js';
import { createWriteBatch } from '../../store/write-batch.js';
import { offeredRecoveryCodes } from '../account/offered-codes.js';
import { describeFinished, describePending, plainDone } from './describe-step.js';
import { finish } from './next-step.js';
import { closePending, savePending, withPending, withVisitor, wrongStep } from './pending.js';
import type { DoneStep, Step, StepResult } from './types.js';

/** Gives what `atStep` does. If no step is under way, gives what `signedIn` does, or else the sign-in form. */
async function orWithoutStep(
  services: Services,
  visitor: Visitor,
  atStep: Promise<StepResult>,
  signedIn: (tx: AccountTransaction) => Promise<DoneStep>,
): Promise<StepResult> {
  try {
    return await atStep;
  } catch (error) {
    if (!(error instanceof KeygaitError && error.code === 'step_expired')) throw error;
    if (await identify(services, visitor.loginId)) return withLogin(services, visitor, withVisitor(signedIn));
    return { step: { next: 'login', ...(visitor.pendingId && { lapsed: true }) }, visitor };
  }
}

/** Where the visitor stands. It changes nothing, so any page can be reloaded. */
export async function currentStep(services: Services, visitor: Visitor): Promise<Step> {
  const atStep = withPending(services, visitor, ['verify', 'consent', 'enrol', 'done'], async (tx, pending) =>
    describePending(tx, pending),
  );
  return (await orWithoutStep(services, visitor, atStep, async (tx) => describeFinished(tx))).step;
}

async function leaveDone(tx: AccountTransaction, codesAreSaved: boolean): Promise<DoneStep> {
  if (codesAreSaved && offeredRecoveryCodes(tx)) await markRecoveryCodesSaved(tx);
  closePending(tx);
  return plainDone(tx);
}

/**
 * The owner has seen what `done` had to show, or gives up an optional enrolment. `saved` is whether they have saved
 * the recovery codes. Left out, it is taken for yes, unless the step has lapsed and may have shown something else.
 */
export function moveOn(services: Services, visitor: Visitor, saved: boolean | undefined): Promise<StepResult> {
  const atStep = withPending(services, visitor, ['enrol', 'done'], async (tx, pending) => {
    if (pending.stage === 'done') return leaveDone(tx, saved ?? true);
    if (pending.signIn) throw wrongStep();
    return finish(tx, { warnings: pending.warnings });
  });
  return orWithoutStep(services, visitor, atStep, (tx) => leaveDone(tx, saved ?? !visitor.pendingId));
}

/** Takes the sign-ins that the owner has answered for out of the warnings at `done`. */
export function dropWarningsOf(services: Services, visitor: Visitor, times: number[]): Promise<StepResult> {
  const atStep = withPending(services, visitor, ['enrol', 'done'], async (tx, pending) => {
    const otherSignIns = pending.warnings.otherSignIns?.filter(({ at }) => !times.includes(at)) ?? [];
    pending.warnings = otherSignIns.length ? { ...pending.warnings, otherSignIns } : {};
    savePending(tx, pending);
    return describePending(tx, pending);
  });
  return orWithoutStep(services, visitor, atStep, async (tx) => describeFinished(tx));
}

/** Signs out, or abandons a sign-in. */
export async function signOut(services: Services, before: Visitor): Promise<StepResult> {
  const identity = await identify(services, before.loginId);
  const visitor = { ...before };
  const { db, engine } = services.store;
  const writes = createWriteBatch(db, engine);
  endOwnSession({ db, writes, visitor, login: undefined });
  await writes.run();
  if (identity) services.emit('signOut', { user: identity.user }, visitor.request);
  return { step: { next: 'login' }, visitor };
}
