import type { Services } from '../../accounts/services.js';
import { isRemembered } from '../../accounts/sessions/browsers.js';
import { endOtherSessions } from '../../accounts/sessions/logins.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { recordAttempt } from '../../accounts/transaction.js';
import type { Visitor } from '../../accounts/visitor.js';
import type { Entry } from '../../factors/factor.js';
import { SECOND_FACTORS } from '../../factors/index.js';
import { recoveryCodesLeft } from '../../factors/recovery-codes/index.js';
import { learnMonitored, scoreMonitored } from '../../factors/rhythm/monitor.js';
import { packSample } from '../../factors/rhythm/packing.js';
import { usableSample } from '../../factors/rhythm/tries.js';
import { countRefusal } from '../../store/attempts.js';
import { describePending } from '../steps/describe-step.js';
import { finish } from '../steps/next-step.js';
import { type Consenting, openPending, type SignIn, type Verifying, withPending } from '../steps/pending.js';
import type { Step, StepResult } from '../steps/types.js';
import { hasReservedEnrolment, needsClaim, suggestClaim } from './claim.js';
import { completeSignIn, finishWithoutProof } from './complete-sign-in.js';

/** The name under which sign-ins with a weak password are counted by day, beside the reasons for refusals. */
export const WEAK_IN_USE = 'weak_in_use';

async function ask(tx: AccountTransaction, pending: Consenting | Verifying): Promise<Step> {
  recordAttempt(tx, pending.attempt);
  openPending(tx, pending);
  return describePending(tx, pending);
}

/** In monitor mode rhythm is scored and stops nobody. A strong proof that the owner has set up is still asked for. */
export async function monitorSignIn(tx: AccountTransaction, signIn: SignIn, entry: Entry | undefined): Promise<Step> {
  const { attempt } = signIn;
  if (signIn.hasWeakPassword) await countRefusal(tx.db, [WEAK_IN_USE], tx.now);
  attempt.sampled = entry?.sample ? 1 : 0;
  if (hasReservedEnrolment(tx)) return ask(tx, { ...signIn, stage: 'consent' });

  const sample = usableSample(tx, entry?.sample, attempt.device);
  if (sample) await scoreMonitored(tx, attempt, sample, entry!.text);
  const hasEnrolledProof = SECOND_FACTORS.some((factor) => factor.proof?.isAvailable(tx));
  if (hasEnrolledProof && !isRemembered(tx.browser, tx.now)) {
    const monitored = sample && packSample(sample);
    return ask(tx, { ...signIn, stage: 'verify', next: 'code', reason: 'no_template', monitored });
  }
  // Monitoring never blocks, but recovery codes wait for the link: they would be the thief's claim.
  if (needsClaim(tx)) await suggestClaim(tx);
  else if (!tx.account.enrolled && !recoveryCodesLeft(tx)) return ask(tx, { ...signIn, stage: 'consent' });

  if (sample) await learnMonitored(tx, attempt, sample, entry!.text);
  return finishWithoutProof(tx, signIn, 'monitored');
}

/** Stands for the first enrolment: either answer makes the browser known, and brings recovery codes. */
export function answerConsent(services: Services, visitor: Visitor, consent: boolean): Promise<StepResult> {
  return withPending(services, visitor, ['consent'], async (tx, signIn) => {
    tx.account.consentedAt = consent ? tx.now : null;
    await endOtherSessions(tx);
    await completeSignIn(tx, signIn, 'monitored', { isProved: true });
    tx.account.enrolmentBrowserId = null;
    return finish(tx);
  });
}
