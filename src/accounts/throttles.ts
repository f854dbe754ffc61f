import { KeygaitError } from '../errors.js';
import { hasSignedInFrom } from '../store/attempts.js';
import { unsynced } from '../store/index.js';
import type { Db } from '../store/tables.js';
import { raiseCount } from '../store/throttles.js';
import { type Core, HOUR_MS, MINUTE_MS, type Visitor } from './core.js';
import type { Work } from './work.js';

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
export const keyOf = ({ store }: Core, throttle: Throttle, subject: string): string =>
  store.sealer.fingerprint(`${throttle}\n${subject}`);

export function tooManyRequests(waitMs: number): KeygaitError {
  const retryAfter = Math.ceil(waitMs / 1000);
  const wait = retryAfter > 90 ? `${Math.ceil(retryAfter / 60)} minutes` : `${retryAfter} seconds`;
  return new KeygaitError('too_many_requests', `Too many tries. Try again in ${wait}.`, { details: { retryAfter } });
}

/** Counts one use, and gives the milliseconds to wait: 0 while within the limit. */
export async function count(core: Core, db: Db, throttle: Throttle, subject: string): Promise<number> {
  const { settings } = core;
  const now = settings.now();
  const raised = await raiseCount(db, keyOf(core, throttle, subject), WINDOW_MS[throttle], now);
  return raised.count > settings.limits[throttle] ? raised.expiresAt - now : 0;
}

/** Counts before the work, so that parallel requests cannot slip under the limit. */
export async function enforce(core: Core, throttle: Throttle, subject: string): Promise<void> {
  const waitMs = await unsynced(core.store, (tx) => count(core, tx, throttle, subject));
  if (waitMs) throw tooManyRequests(waitMs);
}

export function seenTokenFor({ store }: Core, accountId: string): string {
  return store.sealer.seal(`seen\n${accountId}`, Buffer.alloc(0)).toString('base64url');
}

export function hasSeenBrowser({ store }: Core, accountId: string, { seenToken }: Visitor): boolean {
  if (!seenToken) return false;
  try {
    store.sealer.open(`seen\n${accountId}`, Buffer.from(seenToken, 'base64url'));
    return true;
  } catch {
    return false;
  }
}

/** Whether the account has been signed in to from this browser or this address. */
export async function isFamiliar({ core, db, account, visitor }: Work): Promise<boolean> {
  return hasSeenBrowser(core, account.id, visitor) || hasSignedInFrom(db, account.id, visitor.address);
}
