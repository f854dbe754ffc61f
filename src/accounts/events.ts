import type { Factor, User } from '../flow/steps.js';
import type { Device } from '../rhythm/index.js';
import type { Outcome } from '../store/tables.js';

/** What `auth.on` reports, each after its change is stored. None holds a password, a timing or a score. */
export interface Events {
  register: { user: User; fields: Record<string, unknown> };
  signIn: { user: User; by: Exclude<Outcome, 'open'>; address: string };
  /** `user` is absent for an unknown name, which is left out because it is often a mistyped password. */
  signInFailed: { user?: User; at: 'password' | 'rhythm' | 'code'; address: string };
  signOut: { user: User };
  factorAdded: { user: User; factor: Factor; device?: Device };
  factorRemoved: { user: User; factor: Factor; device?: Device };
  passwordChanged: { user: User };
  emailChanged: { user: User };
  /** An owner said "that was not me", or an admin said so for them. */
  disowned: { user: User; at: number };
  accountDeleted: { user: User };
  /** A fault that the operator should see. With no listener it goes to standard error. */
  error: Error;
}

export type Emit = <E extends keyof Events>(event: E, payload: Events[E]) => void;
export type On = <E extends keyof Events>(event: E, listener: (payload: Events[E]) => unknown) => () => void;

function print(error: unknown): void {
  const describe = (fault: unknown): string =>
    fault instanceof Error ? `${'code' in fault ? `${fault.code}: ${fault.message}` : fault.stack}` : String(fault);
  const cause = error instanceof Error && error.cause ? ` (${describe(error.cause)})` : '';
  console.error(`keygait: ${describe(error)}${cause}`);
}

/** A listener that fails is reported, and never changes the outcome of a request. */
export function createEvents(): { emit: Emit; on: On } {
  const listeners = new Map<keyof Events, Set<(payload: never) => unknown>>();

  const emit: Emit = (event, payload) => {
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
