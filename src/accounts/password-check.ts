import { KeygaitError } from '../errors.js';
import { hasSignedInFrom } from '../store/attempts.js';
import { nameKey } from '../store/name-key.js';
import type { Account } from '../store/tables.js';
import { findKnownBrowser } from './browser-tokens.js';
import type { Services } from './services.js';
import { countUse, refundUse, type Throttle, tooManyRequests } from './throttles.js';
import type { AccountTransaction } from './transaction.js';
import { userOf } from './user.js';
import type { Visitor } from './visitor.js';

export const wrongPassword = (): KeygaitError =>
  new KeygaitError('invalid_credentials', 'That username or password is not right.');

/** Whose password is being guessed: an account, or a name that has none. */
type Target = Account | string;

/** Counts a guess before it is checked, toward the first allowance that has room. Gives that allowance. */
async function countGuess(services: Services, target: Target, visitor: Visitor): Promise<Throttle[]> {
  const { db, reader } = services.store;
  const account = typeof target === 'string' ? undefined : target;
  const name = typeof target === 'string' ? nameKey(target) : target.usernameKey;
  const ofName = (limit: Throttle['limit'], from: string): Throttle => ({
    limit,
    subject: `${from}\n${name}`,
    accountId: account?.id,
  });

  const browser = await findKnownBrowser(services, reader, account, visitor);
  const ownAllowance = browser && [ofName('failuresPerAccountAndAddress', browser.id)];
  if (ownAllowance && !(await countUse(services, db, ownAllowance))) return ownAllowance;

  const ofIp: Throttle = { limit: 'failuresPerAddress', subject: visitor.ip };
  const strangers = [ofIp, ofName('failuresPerAccountAndAddress', visitor.ip), ofName('failuresPerAccount', '')];
  const waitMs = await countUse(services, db, strangers);
  if (!waitMs) return strangers;

  // The owner may share an IP address with a colleague who guesses, so a familiar one has more room.
  const familiar = [ofIp, ofName('failuresPerAccount', visitor.ip)];
  const isFamiliar = await hasSignedInFrom(reader, account?.id ?? '', visitor.ip);
  if (isFamiliar && !(await countUse(services, db, familiar))) return familiar;
  throw tooManyRequests(waitMs, 'wrongPasswords');
}

/**
 * Whether `password` fits `hash`. Every check of a password comes through here, so that all share the limits on wrong
 * ones. With no hash it is counted and timed as a wrong password is.
 */
export function guessPassword(
  services: Services,
  target: Target,
  hash: string | null | undefined,
  password: string,
  visitor: Visitor,
): Promise<boolean> {
  return services.hashing.run(async (slot) => {
    // Counted once a place is free: requests that only wait must not use up a shared IP address's allowance.
    const allowance = await countGuess(services, target, visitor);
    const isRight = await slot.verify(hash, password);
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
  target: Target,
  password: string,
  visitor: Visitor,
): Promise<CheckedPassword> {
  const account = typeof target === 'string' ? undefined : target;
  const hash = account?.passwordHash;
  if (!(await guessPassword(services, target, hash, password, visitor)) || !account || !hash) {
    const who = account && { user: userOf(account) };
    services.emit('signInFailed', { ...who, at: 'password', address: visitor.ip }, visitor.request);
    throw wrongPassword();
  }
  const { hashing } = services;
  const upgraded = (await hashing.isOutdated(hash)) ? await hashing.run((slot) => slot.hash(password)) : undefined;

  return {
    account,
    confirm(tx) {
      if (tx.account.credentialVersion !== account.credentialVersion) throw wrongPassword();
      if (upgraded) tx.account.passwordHash = upgraded;
    },
  };
}
