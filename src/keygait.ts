import type { RequestHandler } from 'express';
import type { On } from './accounts/events.js';
import { type Accounts, createAccounts } from './admin/accounts-api.js';
import type { HttpContext } from './http/context.js';
import { requireRole, requireSignIn } from './http/guards.js';
import { lazy } from './http/lazy.js';
import { createMiddleware } from './http/middleware.js';
import type { SecondFactor } from './http/second-factor.js';
import { createUpgrades } from './http/socket/upgrades.js';

export interface Keygait extends RequestHandler {
  /** Settles when start-up has. Requests wait for it by themselves. */
  ready: Promise<void>;
  /** Lets through only a request that has passed both factors: a redirect for a page, 401 otherwise. */
  required: RequestHandler;
  /** As `required`, and 403 without the role. */
  requireRole(role: string): RequestHandler;
  accounts: Accounts;
  secondFactor: SecondFactor;
  /** Gives a function that removes the listener. */
  on: On;
  /** Closes the sockets and the database. */
  close(): Promise<void>;
}

/** Loads the sign-in flow at first use, so that start-up does not wait for it. */
function lazySecondFactor(http: HttpContext): SecondFactor {
  const load = lazy(async () => (await import('./http/second-factor.js')).createSecondFactor(http));
  const start = async (...given: Parameters<SecondFactor>): Promise<void> => (await load())(...given);
  return Object.assign(start, {
    admit: async (...given: Parameters<SecondFactor['admit']>): Promise<void> => (await load()).admit(...given),
    passwordChanged: async (id: string | number): Promise<void> => (await load()).passwordChanged(id),
    userRemoved: async (id: string | number): Promise<void> => (await load()).userRemoved(id),
  });
}

export function assemble(http: HttpContext): Keygait {
  const upgrades = createUpgrades(http);
  const ready = http.started().then(() => {});
  // An app that never looks at `ready` still hears of the failure, and is not ended by it.
  ready.catch((error) => http.emit('error', error));

  return Object.assign(createMiddleware(http, upgrades), {
    ready,
    required: requireSignIn(http),
    requireRole: (role: string): RequestHandler => requireRole(http, role),
    accounts: createAccounts(http.started),
    secondFactor: lazySecondFactor(http),
    on: http.on,
    close(): Promise<void> {
      upgrades.close();
      return http.close();
    },
  });
}
