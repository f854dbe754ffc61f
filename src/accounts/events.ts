import type { Browser, Device } from '../rhythm/index.js';
import type { Outcome } from '../store/tables.js';
import type { User } from './user.js';

/** What `auth.on` reports, each after its change is stored. None holds a password, a timing or a score. */
export interface Events<FactorName extends string = string> {
  register: { user: User; fields: Record<string, unknown> };
  /** `address` is the IP address. */
  signIn: { user: User; by: Exclude<Outcome, 'open'>; address: string; browser: Browser };
  /** `user` is absent for an unknown name, which is left out because it is often a mistyped password. */
  signInFailed: { user?: User; at: 'password' | 'rhythm' | 'code' | 'passkey'; address: string };
  signOut: { user: User };
  factorAdded: { user: User; factor: FactorName; device?: Device };
  factorRemoved: { user: User; factor: FactorName; device?: Device };
  passwordChanged: { user: User };
  emailChanged: { user: User };
  /** An owner said "that was not me", or an admin said so for them. */
  disowned: { user: User; at: number };
  accountDeleted: { user: User };
  /** A fault that the operator should see. With no listener it goes to standard error. */
  error: Error;
}

/** `request` is the one that caused the event, if one did. */
export type Emit = <E extends keyof Events>(event: E, payload: Events[E], request?: unknown) => void;
export type On<All = Events> = <E extends keyof All>(event: E, listener: (payload: All[E]) => unknown) => () => void;

function print(error: unknown): void {
  const describe = (fault: unknown): string =>
    fault instanceof Error ? `${'code' in fault ? `${fault.code}: ${fault.message}` : fault.stack}` : String(fault);
  const cause = error instanceof Error && error.cause ? ` (${describe(error.cause)})` : '';
  console.error(`keygait: ${describe(error)}${cause}`);
}

/** A listener that fails is reported, and never changes the outcome of a request. */
export function createEvents(): { emit: Emit; on: On } {
  const listeners = new Map<keyof Events, Set<(payload: never) => unknown>>();

  const emit: Emit = (event, payload, request) => {
    // Not enumerable: its body holds the password, which must stay out of a log of the whole event.
    if (request) Object.defineProperty(payload, 'req', { value: request });
    if (event === 'error' && !listeners.get(event)?.size) print(payload);
    for (const listener of listeners.get(event) ?? []) {
      new Promise((resolve) => resolve(listener(payload as never))).catch((error) =>
        event === 'error' ? print(error) : emit('error', error),
      );
    }
  };
  const on: On = (event, listener) => {
    const set = listeners.get(event) ?? new Set();
    listeners.set(event, set.add(listener));
    return () => void set.delete(listener);
  };
  return { emit, on };
}
