import type { SignInPolicy } from '../../accounts/policy.js';
import { allowanceOf, browserKind, currentBrowserId } from '../../accounts/sessions/browsers.js';
import { endOwnSession } from '../../accounts/sessions/logins.js';
import { countUse, enforceLimit, type Throttle } from '../../accounts/throttles.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { KeygaitError } from '../../errors.js';
import type { Entry } from '../../factors/factor.js';
import type { Device } from '../../rhythm/index.js';
import { NEW_ACCOUNT_MS } from '../../store/daily-stats.js';
import type { Attempt } from '../../store/tables.js';
import { CLOCK_SKEW_MS } from '../../time.js';
import type { SignIn } from '../steps/pending.js';

/** What is known once the password, or the app's own check, has passed. */
export interface FirstFactorResult {
  policy: SignInPolicy;
  /** A hash of the password that was given, if one was. */
  passwordHash: string | null;
  /** The password as it was typed into a sign-in form. */
  entry?: Entry | undefined;
  hasWeakPassword?: boolean;
  /** At sign-up, where there is no entry to tell by: the password was pasted or filled in. */
  wasFilledIn?: boolean | undefined;
  device?: Device | undefined;
  /** Counts the sign-in apart from those that the password starts, so that a thief with it cannot hold this one back. */
  allowance?: string;
}

export function refuseIfDisabled(tx: AccountTransaction): void {
  if (tx.account.disabled) throw new KeygaitError('account_disabled', 'This account has been disabled.');
}

/** Each sign-in stores a row, so someone with the password must not make any number of them. */
async function limitSignIns(tx: AccountTransaction, own: string | undefined): Promise<void> {
  const accountId = tx.account.id;
  const from = (allowance: string): Throttle => ({
    limit: 'signInsPerAccount',
    subject: `${allowance}\n${accountId}`,
    accountId,
  });
  if (own) return enforceLimit(tx.services, from(own), tx.db);
  if (!(await countUse(tx.services, tx.db, [from('anyone')]))) return;
  const allowance = await allowanceOf(tx);
  await enforceLimit(tx.services, from(allowance === 'strange' ? 'anyone' : allowance), tx.db);
}

/** A sign-in's time is its id, so two in one millisecond are set apart. A time left by a wrong clock is passed over. */
function timeOfNewAttempt({ account: { lastAttemptAt }, now }: AccountTransaction): number {
  return lastAttemptAt >= now && lastAttemptAt - now < CLOCK_SKEW_MS ? lastAttemptAt + 1 : now;
}

/** Starts a sign-in whose first factor has passed, and ends any session that this browser had. */
export async function openSignIn(tx: AccountTransaction, first: FirstFactorResult): Promise<SignIn> {
  const { account, visitor } = tx;
  const { policy, passwordHash, hasWeakPassword = false, device = 'keyboard' } = first;
  await limitSignIns(tx, first.allowance);
  endOwnSession(tx);
  account.lastAttemptAt = timeOfNewAttempt(tx);
  const attempt: Attempt = {
    accountId: account.id,
    at: account.lastAttemptAt,
    outcome: 'open',
    monitor: policy.mode === 'monitor' ? 1 : 0,
    device,
    text: null,
    sampled: 0,
    tries: 0,
    score: null,
    matched: 0,
    label: null,
    ip: visitor.ip,
    agent: visitor.agent,
    browser: browserKind(tx),
    browserId: currentBrowserId(tx),
    strictness: null,
    newAccount: tx.now - account.createdAt < NEW_ACCOUNT_MS ? 1 : 0,
  };
  return { attempt, passwordHash, strongProofOnly: policy.strongProofOnly, hasWeakPassword };
}
