import { KeygaitError } from '../errors.js';
import type { Db } from '../store/tables.js';
import { addToCounts, type Counter, deleteIfZero } from '../store/throttles.js';
import { HOUR_MS, MINUTE_MS } from '../time.js';
import type { LimitName } from './events.js';
import type { Services } from './services.js';

const WINDOW_MS = {
  failuresPerAddress: 15 * MINUTE_MS,
  failuresPerAccountAndAddress: 15 * MINUTE_MS,
  failuresPerAccount: HOUR_MS,
  signInsPerAccount: HOUR_MS,
  registrationsPerAddress: HOUR_MS,
  resetRequestsPerAddress: HOUR_MS,
  mailsPerAccount: HOUR_MS,
  entriesPerAccount: 10 * MINUTE_MS,
};

/** One count toward one of the `limits`. */
export interface Throttle {
  limit: keyof typeof WINDOW_MS;
  /** What is counted apart from the rest, such as an IP address. */
  subject: string;
  /** The account that it holds back, if any. Unlocking the account clears it. */
  accountId?: string | undefined;
}

function counterOf({ store, settings }: Services, { limit, subject, accountId }: Throttle): Counter {
  return {
    // Keyed, since a name is often a password typed in the wrong box.
    hash: store.sealer.fingerprint(`${limit}\n${subject}`),
    name: limit,
    accountId: accountId ?? null,
    expiresAt: settings.now() + WINDOW_MS[limit],
  };
}

/** `limit` is for the operator. Told to the client, it could show that an account exists. */
export function tooManyRequests(waitMs: number, limit: LimitName): KeygaitError & { limit: LimitName } {
  const retryAfter = Math.ceil(waitMs / 1000);
  const wait = retryAfter > 90 ? `${Math.ceil(retryAfter / 60)} minutes` : `${retryAfter} seconds`;
  const message = `Too many tries. Try again in ${wait}.`;
  return Object.assign(new KeygaitError('too_many_requests', message, { details: { retryAfter } }), { limit });
}

/** Counts one use toward every throttle and gives 0. If any is used up, it counts toward none and gives the wait. */
export async function countUse(services: Services, db: Db, throttles: Throttle[]): Promise<number> {
  const now = services.settings.now();
  const counters = throttles.map((throttle) => counterOf(services, throttle));
  const counts = await addToCounts(db, counters, 1, now);
  const waits = throttles.map(({ limit }, i) => {
    const { count, expiresAt } = counts.find(({ hash }) => hash === counters[i]!.hash)!;
    return count > services.settings.limits[limit] ? expiresAt - now : 0;
  });
  const waitMs = Math.max(...waits);
  if (!waitMs) return 0;
  // Otherwise one blocked client could go on spending an account's allowance, and filling the table.
  for (const { hash, count } of await addToCounts(db, counters, -1, now)) if (!count) await deleteIfZero(db, hash);
  return waitMs;
}

export async function refundUse(services: Services, db: Db, throttles: Throttle[]): Promise<void> {
  const counters = throttles.map((throttle) => counterOf(services, throttle));
  await addToCounts(db, counters, -1, services.settings.now());
}

/** Call it before the work, so that parallel requests cannot slip under the limit. */
export async function enforceLimit(services: Services, throttle: Throttle, db: Db = services.store.db): Promise<void> {
  const waitMs = await countUse(services, db, [throttle]);
  if (waitMs) throw tooManyRequests(waitMs, throttle.limit);
}
