import { KeygaitError } from '../../errors.js';
import { findAccount } from '../../store/accounts.js';
import { hasSignedInFrom } from '../../store/attempts.js';
import { nameKey } from '../../store/name-key.js';
import type { Account } from '../../store/tables.js';
import type { Services } from '../services.js';
import { findKnownBrowser } from '../sessions/browser-tokens.js';
import { countUse, refundUse, type Throttle, tooManyRequests } from '../throttles.js';
import type { AccountTransaction } from '../transaction.js';
import { userOf } from '../user.js';
import type { Visitor } from '../visitor.js';

export const wrongPassword = ({ settings }: Services): KeygaitError =>
  settings.signInWith === 'email'
    ? new KeygaitError('invalid_credentials', 'That email or password is not right.', { details: { problem: 'email' } })
    : new KeygaitError('invalid_credentials', 'That username or password is not right.');

export interface Guess {
  /** Whose password it is: an account, or a name that has none. */
  target: { accountId: string } | { name: string };
  /** With none, the guess is counted and timed as a wrong one is. */
  hash: string | null | undefined;
  password: string;
  /** Counted whether the guess is right or wrong. */
  alsoCount?: Throttle;
}

/** Counts a guess before it is checked, toward the first allowance that has room. Gives that allowance. */
async function countGuess(services: Services, visitor: Visitor, { target, alsoCount }: Guess): Promise<Throttle[]> {
  const { db, reader } = services.store;
  const accountId = 'accountId' in target ? target.accountId : undefined;
  const whose = 'accountId' in target ? `id ${accountId}` : `name ${nameKey(target.name)}`;
  const ofTarget = (limit: Throttle['limit'], from: string): Throttle => ({
    limit,
    subject: `${from}\n${whose}`,
    accountId,
  });
  const count = (allowance: Throttle[]): Promise<number> =>
    countUse(services, db, alsoCount ? [...allowance, alsoCount] : allowance);

  const ofIp: Throttle = { limit: 'failuresPerAddress', subject: visitor.ip };
  const shared = [ofIp, ofTarget('failuresPerAccountAndAddress', visitor.ip), ofTarget('failuresPerAccount', '')];
  const waitMs = await count(shared);
  if (!waitMs) return shared;

  // Strangers can use up that allowance, so each known browser has another to itself.
  const browser = await findKnownBrowser(services, reader, await findAccount(reader, accountId ?? ''), visitor);
  const own = browser && [ofTarget('failuresPerAccountAndAddress', browser.id)];
  if (own && !(await count(own))) return own;

  // The owner may share an IP address with a colleague who guesses, so a familiar one has more room.
  const familiar = [ofIp, ofTarget('failuresPerAccount', visitor.ip)];
  if ((await hasSignedInFrom(reader, accountId ?? '', visitor.ip)) && !(await count(familiar))) return familiar;
  throw tooManyRequests(waitMs, 'wrongPasswords');
}

/** Whether a password fits a hash. Every check comes through here, so that all share the limits on wrong ones. */
export function guessPassword(services: Services, visitor: Visitor, guess: Guess): Promise<boolean> {
  return services.hashing.run(async (slot) => {
    // Counted once a place is free: requests that only wait must not use up a shared IP address's allowance.
    const allowance = await countGuess(services, visitor, guess);
    const isRight = await slot.verify(guess.hash, guess.password);
    if (isRight) await refundUse(services, services.store.db, allowance);
    return isRight;
  });
}

/** A password that was right. `confirm` must be the first thing done under the account's lock. */
export interface CheckedPassword {
  account: Account;
  confirm(tx: AccountTransaction): void;
}

/** Checks an account's password. An unknown name is counted, timed and answered as a wrong password is. */
export async function checkPassword(
  services: Services,
  accountOrName: Account | string,
  password: string,
  visitor: Visitor,
): Promise<CheckedPassword> {
  const account = typeof accountOrName === 'string' ? undefined : accountOrName;
  const target = account ? { accountId: account.id } : { name: accountOrName as string };
  const hash = account?.passwordHash;
  if (!(await guessPassword(services, visitor, { target, hash, password })) || !account || !hash) {
    const who = account && { user: userOf(account) };
    services.emit('signInFailed', { ...who, at: 'password', address: visitor.ip }, visitor.request);
    throw wrongPassword(services);
  }
  const { hashing } = services;
  const upgraded = (await hashing.isOutdated(hash)) ? await hashing.run((slot) => slot.hash(password)) : undefined;

  return {
    account,
    confirm(tx) {
      if (tx.account.credentialVersion !== account.credentialVersion) throw wrongPassword(services);
      if (upgraded) tx.account.passwordHash = upgraded;
    },
  };
}
