import type { Step, User } from '../flow/steps.js';
import type { Meter } from '../meter/index.js';
import type { Strictness } from '../rhythm/index.js';
import type { Store } from '../store/index.js';
import type { Emit } from './events.js';
import type { Hashing } from './hashing.js';
import type { SendMail } from './mail.js';

export const MINUTE_MS = 60_000;
export const HOUR_MS: number = 60 * MINUTE_MS;

export type Mode = 'enforce' | 'monitor';

export interface Limits {
  /** Wrong passwords in 15 minutes. */
  failuresPerAddress: number;
  failuresPerAccountAndAddress: number;
  /** Wrong passwords in an hour. It never holds back a browser or an address that the owner has signed in from. */
  failuresPerAccount: number;
  /** In an hour. */
  registrationsPerAddress: number;
  resetRequestsPerAddress: number;
  mailsPerAccount: number;
  /** Entries and reset attempts in 10 minutes; each costs a hash. */
  entriesPerAccount: number;
  hashesAtOnce: number;
  /** Requests that may wait for a hash before the next is answered 503. */
  hashQueue: number;
  sockets: number;
  socketsPerAddress: number;
}

export interface Registration {
  username: string;
  email: string | null;
  /** The body's other fields. */
  fields: Record<string, unknown>;
}

/** The options that the flow needs, checked and with defaults filled in. */
export interface Settings {
  registration: 'open' | 'invite' | 'closed';
  beforeRegister?: ((registration: Registration) => string | undefined | Promise<string | undefined>) | undefined;
  rhythm: {
    mode: Mode | ((user: User) => Mode | Promise<Mode>);
    strictness: Strictness;
    touch: boolean;
    phrase?: string | undefined;
  };
  session: { idleSeconds: number; absoluteSeconds: number };
  limits: Limits;
  keepAttemptsDays: number;
  siteName: string;
  sendMail?: SendMail | undefined;
  /** The app's own wording of a message, if it has one. */
  wording(key: string): string | undefined;
  /** The public address of a path under `basePath`. */
  linkTo(path: string): string;
  now(): number;
}

/** All that the flow works with, once started. */
export interface Services {
  settings: Settings;
  store: Store;
  meter: Meter;
  hashing: Hashing;
  emit: Emit;
  phrase: string;
}

/** Who is asking: where from, and what their session and cookies hold. */
export interface Visitor {
  address: string;
  agent: string;
  pendingId?: string | undefined;
  loginId?: string | undefined;
  /** From "remember this browser". */
  browserToken?: string | undefined;
  /** Shows that this browser has signed in before. It only picks a throttle, and proves nothing else. */
  seenToken?: string | undefined;
  /** Of the token of a link that allows an enrolment. */
  claimHash?: string | undefined;
}

/** The outcome of a step: what to answer, and what the visitor's session and cookies hold from now on. */
export interface StepResult<S = Step> {
  step: S;
  visitor: Visitor;
}
