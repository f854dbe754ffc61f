import type { RequestHandler } from 'express';
import { type Accounts, createAccounts } from './accounts/directory.js';
import type { On } from './accounts/events.js';
import { requireRole, requireSignIn } from './http/guards.js';
import { lazy } from './http/lazy.js';
import { createMiddleware } from './http/middleware.js';
import type { SecondFactor } from './http/second-factor.js';
import type { Site } from './http/site.js';
import { createUpgrades } from './http/upgrades.js';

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
function lazySecondFactor(site: Site): SecondFactor {
  const load = lazy(async () => (await import('./http/second-factor.js')).createSecondFactor(site));
  const start = async (...given: Parameters<SecondFactor>): Promise<void> => (await load())(...given);
  return Object.assign(start, {
    admit: async (...given: Parameters<SecondFactor['admit']>): Promise<void> => (await load()).admit(...given),
    passwordChanged: async (id: string | number): Promise<void> => (await load()).passwordChanged(id),
    userRemoved: async (id: string | number): Promise<void> => (await load()).userRemoved(id),
  });
}

export function assemble(site: Site): Keygait {
  const upgrades = createUpgrades(site);
  const ready = site.started().then(() => {});
  // An app that never looks at `ready` still hears of the failure, and is not ended by it.
  ready.catch((error) => site.emit('error', error));

  return Object.assign(createMiddleware(site, upgrades), {
    ready,
    required: requireSignIn(site),
    requireRole: (role: string): RequestHandler => requireRole(site, role),
    accounts: createAccounts(site.started),
    secondFactor: lazySecondFactor(site),
    on: site.on,
    close(): Promise<void> {
      upgrades.close();
      return site.close();
    },
  });
}
