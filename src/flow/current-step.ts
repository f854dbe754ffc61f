import { identify } from '../accounts/logins.js';
import { MINUTE_MS, type Services, type StepResult, type Visitor } from '../accounts/services.js';
import { KeygaitError } from '../errors.js';
import { digest, findToken, issueToken, spendToken } from '../store/tokens.js';
import { finish } from './complete-sign-in.js';
import { describe } from './describe-step.js';
import { stepExpired, withPending, wrongStep } from './pending.js';
import type { Step } from './steps.js';

const TICKET_MS = 2 * MINUTE_MS;

async function orSettled(services: Services, visitor: Visitor, unfinished: Promise<StepResult>): Promise<StepResult> {
  try {
    return await unfinished;
  } catch (error) {
    if (!(error instanceof KeygaitError && error.code === 'step_expired')) throw error;
    const identity = await identify(services, visitor.loginId);
    return { step: identity ? { next: 'done', user: identity.user } : { next: 'login' }, visitor };
  }
}

/** Where the visitor stands. It changes nothing, so any page can be reloaded. */
export async function currentStep(services: Services, visitor: Visitor): Promise<Step> {
  const unfinished = withPending(services, visitor, ['verify', 'enrol', 'done'], async (work, pending) =>
    describe(work, pending),
  );
  return (await orSettled(services, visitor, unfinished)).step;
}

/** The owner has seen what `done` had to show, or gives up an optional enrolment. */
export function moveOn(services: Services, visitor: Visitor): Promise<StepResult> {
  const unfinished = withPending(services, visitor, ['enrol', 'done'], async (work, pending) => {
    if (pending.stage === 'done') return finish(work);
    if (pending.attempt) throw wrongStep();
    return finish(work, { notes: pending.notes });
  });
  return orSettled(services, visitor, unfinished);
}

/** An upgrade request passes through no middleware, so the socket learns whose it is from a ticket. */
export function issueTicket({ store, settings }: Services, pendingId: string): Promise<string> {
  const expiresAt = settings.now() + TICKET_MS;
  return issueToken(store.db, { kind: 'ticket', accountId: null, epoch: null, data: pendingId, expiresAt });
}

/** Gives the id of the ticket's pending step, once. */
export async function redeemTicket({ store, settings }: Services, ticket: string): Promise<string> {
  const token = await findToken(store.reader, ['ticket'], digest(ticket), settings.now());
  if (!token || !(await spendToken(store.db, token))) throw stepExpired();
  return token.data;
}
