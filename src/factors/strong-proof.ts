import { allowanceOf } from '../accounts/sessions/browsers.js';
import { tooManyRequests } from '../accounts/throttles.js';
import type { AccountTransaction } from '../accounts/transaction.js';
import { HOUR_MS, isRecent } from '../time.js';
import { codeField, wrongCode } from './codes.js';
import type { StrongProof } from './factor.js';
import { PROOF_FACTORS, type ProofFactor } from './index.js';

const FREE_TRIES = 5;
const FIRST_DELAY_MS = 30_000;
const LONGEST_DELAY_MS = 24 * HOUR_MS;

interface FailureBucket {
  count: number;
  lastAt: number;
}

/** Wrong answers, by the allowance that they spent. */
const failures = codeField<Record<string, FailureBucket | undefined>>('failures');

/** What the visitor showed before the proof. */
export interface FirstFactor {
  passwordChecked: boolean;
}

/**
 * The strong proofs that count for this visitor. The mailbox alone must open nothing, so in a new browser a mailed
 * one counts only after a password that cannot itself have come from the mailbox.
 */
export function availableProofs(tx: AccountTransaction, { passwordChecked }: FirstFactor): ProofFactor[] {
  const { enrolled, passwordUnconfirmed } = tx.account;
  const mailCounts = tx.browser !== undefined || !enrolled || (passwordChecked && !passwordUnconfirmed);
  return PROOF_FACTORS.filter(({ proof }) => proof.isAvailable(tx) && (mailCounts || !proof.isMailed));
}

function delayAfter(wrongAnswers: number): number {
  return wrongAnswers < FREE_TRIES ? 0 : Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** (wrongAnswers - FREE_TRIES));
}

function waitFor({ lastAt }: FailureBucket, delayMs: number, now: number): number {
  return delayMs && isRecent(lastAt, delayMs, now) ? lastAt + delayMs - now : 0;
}

/** Uses up a strong proof and gives it, or counts the failure and refuses. Call it before any other change. */
export async function spendProof(
  tx: AccountTransaction,
  answer: string,
  firstFactor: FirstFactor,
): Promise<StrongProof> {
  const allowance = await allowanceOf(tx);
  const bucket = failures.read(tx)?.[allowance] ?? { count: 0, lastAt: 0 };
  const delayMs = delayAfter(bucket.count);
  const isDelayed = waitFor(bucket, delayMs, tx.now) > 0;
  const candidates = availableProofs(tx, firstFactor).map(({ name, proof }) => ({
    name,
    proof,
    waitMs: waitFor(bucket, Math.min(delayMs, proof.longestDelayMs?.(answer) ?? delayMs), tx.now),
  }));

  for (const { name, proof, waitMs } of candidates) {
    const spend = waitMs ? undefined : await proof.check(tx, answer);
    if (!spend) continue;
    await spend();
    tx.emit('proofGiven', { factor: name, address: tx.visitor.ip });
    // Only this allowance comes back, and not during its delay: the owner must not hand a guesser fresh tries.
    if (bucket.count && !isDelayed) await saveBucket(tx, allowance, undefined);
    return proof;
  }
  const refusal = candidates.map(({ proof }) => proof.refusalOf?.(answer)).find(Boolean);
  if (isDelayed) {
    const waits = [waitFor(bucket, delayMs, tx.now), ...candidates.map(({ waitMs }) => waitMs)];
    throw tooManyRequests(Math.min(...waits.filter(Boolean)), 'wrongCodes');
  }
  await saveBucket(tx, allowance, { count: bucket.count + 1, lastAt: tx.now });
  tx.emit('signInFailed', { at: 'code', address: tx.visitor.ip });
  tx.commitAndRefuse(refusal ?? wrongCode());
}

async function saveBucket(tx: AccountTransaction, allowance: string, bucket: FailureBucket | undefined): Promise<void> {
  const all = { ...failures.read(tx), [allowance]: bucket };
  await failures.write(tx, all);
  const ends = Object.values(all).map((each) =>
    each && delayAfter(each.count) ? each.lastAt + delayAfter(each.count) : 0,
  );
  tx.account.codesLockedUntil = Math.max(...ends);
}

export async function clearProofDelays(tx: AccountTransaction): Promise<void> {
  await failures.write(tx, undefined);
  tx.account.codesLockedUntil = 0;
}
