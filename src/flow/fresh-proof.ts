import { inspectLink } from '../accounts/mail/links.js';
import type { Services } from '../accounts/services.js';
import { isFresh, proofRequired } from '../accounts/sessions/identity.js';
import { startLogin, withLogin } from '../accounts/sessions/logins.js';
import { type AccountTransaction, withAccount } from '../accounts/transaction.js';
import type { Visitor } from '../accounts/visitor.js';
import { KeygaitError } from '../errors.js';
import { PROOF_FACTORS, type ProofFactor, type ProofName } from '../factors/index.js';
import { offerRecoveryCodesIfShort } from '../factors/recovery-codes/index.js';
import { availableProofs, type FirstFactor, spendProof } from '../factors/strong-proof.js';
import { offeredRecoveryCodes } from './account/offered-codes.js';
import { needsClaim } from './sign-in/claim.js';
import { trustBrowser } from './sign-in/complete-sign-in.js';
import { firstFactorOf, plainDone } from './steps/describe-step.js';
import { savePending, withPending, withVisitor } from './steps/pending.js';
import type { DoneStep, StepResult } from './steps/types.js';

const firstFactorOfLogin = ({ login }: AccountTransaction): FirstFactor => ({
  passwordChecked: login?.passwordChecked === 1,
});

/** The strong proofs that count in the visitor's session. */
export const proofsOfSession = (tx: AccountTransaction): ProofName[] =>
  availableProofs(tx, firstFactorOfLogin(tx)).map(({ name }) => name);

/** Whether a change must wait for a proof. An account that has never had one to give is guarded by its password. */
export function needsProof(tx: AccountTransaction): boolean {
  if (isFresh(tx.login, tx.now)) return false;
  return !tx.login || tx.account.enrolled === 1 || needsClaim(tx) || proofsOfSession(tx).length > 0;
}

export function requireProof(tx: AccountTransaction): void {
  if (needsProof(tx)) throw proofRequired();
}

/** Makes the visitor's session fresh, and their browser known. */
export async function makeFresh(tx: AccountTransaction): Promise<void> {
  await trustBrowser(tx);
  startLogin(tx, { ...tx.login!, provedAt: tx.now });
  await offerRecoveryCodesIfShort(tx);
}

/** The one way for a session to gain the right to make changes. Any step that it has under way is kept. */
export function proveFresh(services: Services, visitor: Visitor, code: string): Promise<StepResult<DoneStep>> {
  const prove = async (tx: AccountTransaction): Promise<DoneStep> => {
    await spendProof(tx, code, firstFactorOfLogin(tx));
    await makeFresh(tx);
    const recoveryCodes = offeredRecoveryCodes(tx);
    return { ...plainDone(tx), ...(recoveryCodes && { recoveryCodes }) };
  };
  return withLogin(services, visitor, withVisitor(prove));
}

/** What the page that asks for a proof needs. */
export interface ProofFacts {
  username: string;
  fresh: boolean;
  codes: ProofName[];
  /** The account has never had a proof to give. Its first enrolment makes the session fresh. */
  canEnrol: boolean;
}

export function describeProof(services: Services, visitor: Visitor): Promise<ProofFacts> {
  return withLogin(services, visitor, async (tx) => {
    const fresh = isFresh(tx.login, tx.now);
    return { username: tx.account.username, fresh, codes: proofsOfSession(tx), canEnrol: !fresh && !needsProof(tx) };
  });
}

function challengeOf(tx: AccountTransaction, proofs: ProofFactor[], name: ProofName): Promise<object | undefined> {
  const challenge = proofs.find((factor) => factor.name === name)?.proof.challenge;
  if (challenge) return challenge(tx);
  const { isMailed } = PROOF_FACTORS.find((factor) => factor.name === name)!.proof;
  throw isMailed
    ? new KeygaitError('mail_unavailable', 'No code can be mailed for this. Use another way to confirm that it is you.')
    : new KeygaitError('not_found', 'This account has no such way to confirm that it is you.', {
        details: { problem: 'gone' },
      });
}

/** Sends or gives what a proof answers, such as a mailed code: for a reset link, a session, or a sign-in under way. */
export async function requestChallenge(
  services: Services,
  visitor: Visitor,
  name: ProofName,
  resetToken?: string,
): Promise<object | undefined> {
  const after = (tx: AccountTransaction, first: FirstFactor): Promise<object | undefined> =>
    challengeOf(tx, availableProofs(tx, first), name);
  if (resetToken) {
    const { account } = await inspectLink(services, ['reset'], resetToken);
    return withAccount(services, account.id, visitor, (tx) => after(tx, { passwordChecked: false }));
  }
  if (visitor.loginId) return withLogin(services, visitor, (tx) => after(tx, firstFactorOfLogin(tx)));
  const { step } = await withPending(services, visitor, ['verify'], async (tx, verifying) => {
    // The step must last as long as what is sent.
    savePending(tx, verifying);
    return after(tx, firstFactorOf(verifying));
  });
  return step;
}
