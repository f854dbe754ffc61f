import type { AccountTransaction } from '../../accounts/transaction.js';
import { hasSecondFactor, type SecondFactorName } from '../../factors/index.js';
import { describeEnrolling, describeFinished, enrollableFactors, isSupported } from './describe-step.js';
import { closePending, type Enrolling, type Finished, openPending } from './pending.js';
import type { DoneStep, EnrolStep } from './types.js';

/** What an enrolment carries from the step before it. */
export type EnrolmentStart = Pick<Enrolling, 'passwordHash' | 'device' | 'signIn' | 'warnings'> & {
  wasFilledIn?: boolean | undefined;
};

/** The factors that the account lacks here. */
export function offersFor(tx: AccountTransaction, start: Omit<EnrolmentStart, 'warnings'>): SecondFactorName[] {
  return enrollableFactors(tx, start)
    .filter(({ enrolment }) => enrolment.isLacking(tx, start.device))
    .map(({ name }) => name);
}

/** An empty enrolment of `wanted`, or of the usual choice if that cannot be enrolled here. */
export function newEnrolment(tx: AccountTransaction, start: EnrolmentStart, wanted?: SecondFactorName): Enrolling {
  const { passwordHash, device, signIn, warnings, wasFilledIn = false } = start;
  const possible = enrollableFactors(tx, start);
  const usual = possible.find(
    (factor) =>
      isSupported(tx, factor.name) && (factor.enrolment.suitsAsDefault?.(tx, { device, wasFilledIn }) ?? true),
  );
  const { name, enrolment } = possible.find((factor) => factor.name === wanted) ?? usual!;
  return { stage: 'enrol', passwordHash, device, signIn, warnings, factor: name, draft: enrolment.begin(device) };
}

export async function beginEnrolment(
  tx: AccountTransaction,
  start: EnrolmentStart,
  wanted?: SecondFactorName,
): Promise<EnrolStep> {
  const enrolling = newEnrolment(tx, start, wanted);
  openPending(tx, enrolling);
  return describeEnrolling(tx, enrolling);
}

/** An account with no second factor left would spend a code at each sign-in, so its owner is led to enrol one. */
export async function enrolIfNoFactor(tx: AccountTransaction, start: EnrolmentStart): Promise<EnrolStep | undefined> {
  return hasSecondFactor(tx) ? undefined : beginEnrolment(tx, start);
}

/** Answers `done` to someone who is signed in, and keeps what they have yet to see across a reload. */
export async function finish(tx: AccountTransaction, rest: Partial<Omit<Finished, 'stage'>> = {}): Promise<DoneStep> {
  const finished: Finished = {
    stage: 'done',
    passwordHash: null,
    device: 'keyboard',
    offers: [],
    warnings: {},
    ...rest,
  };
  const hasSomethingToKeep = finished.offers.length > 0 || finished.warnings.otherSignIns;
  if (hasSomethingToKeep) openPending(tx, finished);
  else closePending(tx);
  return describeFinished(tx, finished);
}
