import { KeygaitError } from '../errors.js';
import { hasSignedInFrom } from '../store/attempts.js';
import { unsynced } from '../store/index.js';
import type { Db } from '../store/tables.js';
import { raiseCount } from '../store/throttles.js';
import { HOUR_MS, MINUTE_MS, type Services, type Visitor } from './services.js';
import type { AccountTransaction } from './transaction.js';

const WINDOW_MS = {
  failuresPerAddress: 15 * MINUTE_MS,
  failuresPerAccountAndAddress: 15 * MINUTE_MS,
  failuresPerAccount: HOUR_MS,
  registrationsPerAddress: HOUR_MS,
  resetRequestsPerAddress: HOUR_MS,
  mailsPerAccount: HOUR_MS,
  entriesPerAccount: 10 * MINUTE_MS,
};

export type Throttle = keyof typeof WINDOW_MS;

/** Keyed, since a name is often a password typed in the wrong box. */
export const keyOf = ({ store }: Services, throttle: Throttle, subject: string): string =>
  store.sealer.fingerprint(`${throttle}\n${subject}`);

export function tooManyRequests(waitMs: number): KeygaitError {
  const retryAfter = Math.ceil(waitMs / 1000);
  const wait = retryAfter > 90 ? `${Math.ceil(retryAfter / 60)} minutes` : `${retryAfter} seconds`;
  return new KeygaitError('too_many_requests', `Too many tries. Try again in ${wait}.`, { details: { retryAfter } });
}

/** Counts one use, and gives the milliseconds to wait: 0 while within the limit. */
export async function count(services: Services, db: Db, throttle: Throttle, subject: string): Promise<number> {
  const { settings } = services;
  const now = settings.now();
  const raised = await raiseCount(db, keyOf(services, throttle, subject), WINDOW_MS[throttle], now);
  return raised.count > settings.limits[throttle] ? raised.expiresAt - now : 0;
}

/** Counts before the work, so that parallel requests cannot slip under the limit. */
export async function enforce(services: Services, throttle: Throttle, subject: string): Promise<void> {
  const waitMs = await unsynced(services.store, (tx) => count(services, tx, throttle, subject));
  if (waitMs) throw tooManyRequests(waitMs);
}

export function seenTokenFor({ store }: Services, accountId: string): string {
  return store.sealer.seal(`seen\n${accountId}`, Buffer.alloc(0)).toString('base64url');
}

export function hasSeenBrowser({ store }: Services, accountId: string, { seenToken }: Visitor): boolean {
  if (!seenToken) return false;
  try {
    store.sealer.open(`seen\n${accountId}`, Buffer.from(seenToken, 'base64url'));
    return true;
  } catch {
    return false;
  }
}

/** Whether the account has been signed in to from this browser or this address. */
export async function isFamiliar({ services, db, account, visitor }: AccountTransaction): Promise<boolean> {
  return hasSeenBrowser(services, account.id, visitor) || hasSignedInFrom(db, account.id, visitor.address);
}
