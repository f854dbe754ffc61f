import type { Request, RequestHandler } from 'express';
import type { Events as AccountEvents, On, OnAny } from './accounts/events.js';
import { type Accounts, createAccounts } from './admin/accounts-api.js';
import { type ErrorCode, KeygaitError } from './errors.js';
import type { SecondFactorName } from './factors/index.js';
import type { HttpContext } from './http/context.js';
import { requireFreshSession, requireRole, requireSignIn } from './http/guards.js';
import { createMiddleware } from './http/middleware.js';
import { checkNewAccount } from './http/new-account.js';
import { createSecondFactor, type SecondFactor } from './http/second-factor.js';
import { createUpgrades } from './http/socket/upgrades.js';

/** What `auth.on` reports. `req` is the request that caused the event, if one did. */
export type Events = {
  [E in keyof AccountEvents]: AccountEvents<SecondFactorName>[E] & { readonly req?: Request };
};

export type Health = { ok: true } | { ok: false; code: ErrorCode };

export interface Keygait extends RequestHandler {
  /** Settles when start-up has. Requests wait for it by themselves. After a failure, reading it tries again. */
  readonly ready: Promise<void>;
  /** Asks the database now, for a readiness probe. It never rejects. */
  health(): Promise<Health>;
  /** Lets through only a request that has passed both factors: a redirect for a page, 401 otherwise. */
  required: RequestHandler;
  /** As `required`, and 403 without the role. */
  requireRole(role: string): RequestHandler;
  /** As `required`, and asks for a strong proof unless one was given in the last 10 minutes. */
  requireFresh: RequestHandler;
  accounts: Accounts;
  secondFactor: SecondFactor;
  /** Gives a function that removes the listener. */
  on: On<Events>;
  /** Hears every event but `error`, with its name. Gives a function that removes the listener. */
  onAny: OnAny<Events>;
  /** Closes the sockets and the database. */
  close(): Promise<void>;
}

async function checkHealth(http: HttpContext): Promise<Health> {
  try {
    await (await http.started()).store.ping();
    return { ok: true };
  } catch (error) {
    return { ok: false, code: error instanceof KeygaitError ? error.code : 'internal_error' };
  }
}

const contexts = new WeakMap<Keygait, HttpContext>();

/** For keygait/testing, which can act only for someone who holds the middleware itself. */
export const contextOf = (auth: Keygait): HttpContext | undefined => contexts.get(auth);

export function assemble(http: HttpContext): Keygait {
  const upgrades = createUpgrades(http);
  const accounts = createAccounts(http.started);
  // An app that never looks at `ready` still hears of the failure, and is not ended by it.
  http.started().catch((error) => http.emit('error', error));

  const auth = Object.assign(createMiddleware(http, upgrades), {
    health: (): Promise<Health> => checkHealth(http),
    required: requireSignIn(http),
    requireRole: (role: string): RequestHandler => requireRole(http, role),
    requireFresh: requireFreshSession(http),
    accounts: { ...accounts, create: async (given: unknown) => accounts.create(checkNewAccount(given)) },
    secondFactor: createSecondFactor(http),
    on: http.on as On<Events>,
    onAny: http.onAny as OnAny<Events>,
    close(): Promise<void> {
      upgrades.close();
      return http.close();
    },
  });
  contexts.set(auth as Keygait, http);
  return Object.defineProperty(auth, 'ready', { get: () => http.started().then(() => {}) }) as Keygait;
}
