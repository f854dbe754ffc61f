import type { ErrorCode } from '../errors.js';
import type { Browser, Device } from '../rhythm/index.js';
import type { Outcome } from '../store/tables.js';
import type { Limits, MailKind } from './settings.js';
import type { User } from './user.js';

/** What held a request back: one of the `limits`, any of those on wrong passwords, or the delay after wrong codes. */
export type LimitName = keyof Limits | 'wrongPasswords' | 'wrongCodes';

/** What `auth.on` reports, each after its change is stored. None holds a password, a timing or a score. */
export interface Events<FactorName extends string = string> {
  register: { user: User; fields: Record<string, unknown> };
  /** `address` is the IP address. */
  signIn: { user: User; by: Exclude<Outcome, 'open'>; address: string; browser: Browser };
  /** `user` is absent for an unknown name, which is left out because it is often a mistyped password. */
  signInFailed: { user?: User; at: 'password' | 'rhythm' | 'code' | 'passkey'; address: string };
  /** The first factor was right, and the user is asked for more. `next` and `reason` are those of the step. */
  signInHeld: { user: User; next: string; reason: string; address: string; browser: Browser };
  /** A strong proof was accepted: in a sign-in, for a fresh session, or for a reset. */
  proofGiven: { user: User; factor: string; address: string };
  signOut: { user: User };
  factorAdded: { user: User; factor: FactorName; device?: Device };
  factorRemoved: { user: User; factor: FactorName; device?: Device };
  passwordChanged: { user: User };
  emailChanged: { user: User };
  /** An owner said "that was not me", or an admin said so for them. */
  disowned: { user: User; at: number };
  accountDeleted: { user: User };
  /** A new password was too weak. `reasons` holds the meter's codes. */
  passwordRefused: { user?: User; reasons: string[]; address: string };
  /** `retryAfter` is in seconds. */
  throttled: { user?: User; limit: LimitName; retryAfter: number; address: string };
  /** A route refused a request for any other reason that is not the server's fault. */
  requestRefused: { user?: User; code: ErrorCode; status: number; address: string };
  /** A change in the console, as its audit log names it. `user` is the admin, and `accountId` whom it was done to. */
  adminActed: { user: User; action: string; accountId: string | null };
  mailSent: { kind: MailKind };
  /** A fault that the operator should see. With no listener it goes to standard error. */
  error: Error;
}

/** `request` is the one that caused the event, if one did. */
export type Emit = <E extends keyof Events>(event: E, payload: Events[E], request?: unknown) => void;
export type On<All = Events> = <E extends keyof All>(event: E, listener: (payload: All[E]) => unknown) => () => void;

type NamedEvent<All> = { [E in keyof All]: [name: E, payload: All[E]] }[Exclude<keyof All, 'error'>];

/** Hears every event but `error`. The first form lets a test of `name` narrow `payload`. */
export interface OnAny<All = Events> {
  (listener: (...event: NamedEvent<All>) => unknown): () => void;
  (listener: (name: NamedEvent<All>[0]) => unknown): () => void;
}

function print(error: unknown): void {
  const describe = (fault: unknown): string =>
    fault instanceof Error ? `${'code' in fault ? `${fault.code}: ${fault.message}` : fault.stack}` : String(fault);
  const cause = error instanceof Error && error.cause ? ` (${describe(error.cause)})` : '';
  console.error(`keygait: ${describe(error)}${cause}`);
}

/** A listener that fails is reported, and never changes the outcome of a request. */
export function createEvents(): { emit: Emit; on: On; onAny: OnAny } {
  type Listener = (name: keyof Events, payload: unknown) => unknown;
  const listeners = new Map<keyof Events | 'any', Set<Listener>>();

  function listen(key: keyof Events | 'any', listener: Listener): () => void {
    const set = listeners.getOrInsert(key, new Set()).add(listener);
    return () => void set.delete(listener);
  }

  const emit: Emit = (event, payload, request) => {
    // Not enumerable: its body holds the password, which must stay out of a log of the whole event.
    if (request) Object.defineProperty(payload, 'req', { value: request, configurable: true });
    if (event === 'error' && !listeners.get(event)?.size) print(payload);
    const ofAny = event === 'error' ? undefined : listeners.get('any');
    for (const listener of [...(listeners.get(event) ?? []), ...(ofAny ?? [])]) {
      Promise.try(listener, event, payload).catch((error) => (event === 'error' ? print(error) : emit('error', error)));
    }
  };
  return {
    emit,
    on: (event, listener) => listen(event, (_name, payload) => listener(payload as never)),
    onAny: (listener: unknown) => listen('any', listener as Listener),
  };
}
