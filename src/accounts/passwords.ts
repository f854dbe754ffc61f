import { KeygaitError } from '../errors.js';
import type { Meter } from '../meter/index.js';
import { countRefusal, hasSignedInFrom } from '../store/attempts.js';
import { unsynced } from '../store/index.js';
import type { Account, Db } from '../store/tables.js';
import { lowerCount } from '../store/throttles.js';
import { userOf } from './names.js';
import type { Services, Visitor } from './services.js';
import { count, hasSeenBrowser, keyOf, type Throttle, tooManyRequests } from './throttles.js';
import type { AccountTransaction } from './transaction.js';

export const wrongPassword = (): KeygaitError =>
  new KeygaitError('invalid_credentials', 'That username or password is not right.');

export interface Details {
  username?: string | undefined;
  email?: string | null | undefined;
}

/** What a password must not be made of. The phrase is public. */
export function contextOf({ settings, phrase }: Services, { username, email }: Details): string[] {
  return [username, email, settings.siteName, phrase].filter((word): word is string => Boolean(word));
}

export function weakPassword({ reasons }: Pick<ReturnType<Meter['check']>, 'reasons'>): KeygaitError {
  return new KeygaitError('weak_password', 'That password is too easy to guess.', { details: { reasons } });
}

export async function requireStrong(services: Services, password: string, details: Details): Promise<void> {
  const verdict = services.meter.check(password, { context: contextOf(services, details) });
  if (verdict.acceptable) return;
  await countRefusal(
    services.store.db,
    verdict.reasons.map(({ code }) => code),
    services.settings.now(),
  );
  throw weakPassword(verdict);
}

/** Counts a guess before it is checked. Gives the keys that were raised, or how long to wait. */
async function countGuess(
  services: Services,
  tx: Db,
  nameKey: string,
  account: Account | undefined,
  visitor: Visitor,
): Promise<string[] | number> {
  const keys: string[] = [];
  const raise = (throttle: Throttle, subject: string): Promise<number> => {
    keys.push(keyOf(services, throttle, subject));
    return count(services, tx, throttle, subject);
  };

  // The owner's own browsers have an allowance that no stranger can spend, even from the same address.
  if (account && hasSeenBrowser(services, account.id, visitor)) {
    if (!(await raise('failuresPerAccountAndAddress', `seen\n${nameKey}`))) return keys;
  }
  const waitMs =
    (await raise('failuresPerAddress', visitor.address)) ||
    (await raise('failuresPerAccountAndAddress', `${visitor.address}\n${nameKey}`));
  if (waitMs) return waitMs;
  const accountWaitMs = await raise('failuresPerAccount', nameKey);
  if (!accountWaitMs || (account && (await hasSignedInFrom(tx, account.id, visitor.address)))) return keys;
  return accountWaitMs;
}

/** A password that was right. `confirm` must be the first thing done under the account's lock. */
export interface Proof {
  account: Account;
  confirm(work: AccountTransaction): Promise<void>;
}

/** Checks a password under the throttles. An unknown name is counted, timed and answered as a wrong password is. */
export function checkPassword(
  services: Services,
  nameKey: string,
  account: Account | undefined,
  password: string,
  visitor: Visitor,
): Promise<Proof> {
  return services.hashing.run(async (slot) => {
    // Counted once a place is free: requests that only wait must not use up a shared address's allowance.
    const keys = await unsynced(services.store, (tx) => countGuess(services, tx, nameKey, account, visitor));
    if (typeof keys === 'number') throw tooManyRequests(keys);

    if (!(await slot.verify(account?.passwordHash, password)) || !account?.passwordHash) {
      services.emit('signInFailed', {
        ...(account && { user: userOf(account) }),
        at: 'password',
        address: visitor.address,
      });
      throw wrongPassword();
    }
    const upgraded = (await slot.isOutdated(account.passwordHash)) ? await slot.hash(password) : undefined;

    const confirm = async (work: AccountTransaction): Promise<void> => {
      if (work.account.epoch !== account.epoch) throw wrongPassword();
      for (const key of keys) await lowerCount(work.db, key);
      if (upgraded) work.account.passwordHash = upgraded;
    };
    return { account, confirm };
  });
}
