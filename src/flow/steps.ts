import type { Device, Sample } from '../rhythm/index.js';
import type { Outcome } from '../store/tables.js';

/** What a template is of: the password, or the site's shared phrase. */
export type Text = 'password' | 'phrase';
export type Factor = Text | 'authenticator';
export type CodeKind = 'authenticator' | 'recovery' | 'mail';

/** What someone typed. Without a sample, it was pasted or filled in. */
export interface Entry {
  text: string;
  sample?: Sample | undefined;
  device?: Device | undefined;
}

export interface User {
  id: string;
  username: string;
  email: string | null;
  roles: string[];
}

/** Present on a reply whose request sent mail. After `failed`, the rest of the request still went through. */
export interface Mailed {
  mail?: 'sent' | 'failed';
}

export interface EnrolStep extends Mailed {
  next: 'enrol';
  username: string;
  /** What is being enrolled, and what could be instead. */
  factor: Factor;
  factors: Factor[];
  device: Device;
  /** Whether this site keeps templates for touch screens. */
  touch: boolean;
  phrase: string;
  /** Entries needed in all, and still to come. */
  total: number;
  remaining: number;
  /** The account already has a second factor, and is signed in. */
  optional: boolean;
  /** Monitor mode: only consent is asked for, and it may be refused. */
  monitor: boolean;
  /** Opens the socket once. */
  ticket?: string;
  /** The best fitness in each generation, once the last entry is in. */
  fitness?: number[];
  /** `qr` is an image as a data URL. */
  authenticator?: { secret: string; uri: string; qr: string };
}

export interface VerifyStep extends Mailed {
  next: 'retype' | 'phrase' | 'code';
  username: string;
  reason: 'no_sample' | 'no_match' | 'tries_spent' | 'no_template';
  triesLeft: number;
  /** Present when the phrase would be taken. */
  phrase?: string;
  /** The kinds of code that this account can give. A code is taken at any of the three steps. */
  codes: CodeKind[];
}

export interface DoneStep extends Mailed {
  next: 'done';
  user: User;
  /** A new set, repeated by `/state` until `/continue`, for 10 minutes at most. */
  recoveryCodes?: string[];
  /** Failed tries with the right password that were made in other sign-ins. */
  failedTries?: number;
  /** Factors that the account lacks on `device`, and that `/enrol/start` adds without another code. */
  offers?: Factor[];
  device?: Device;
  /** On the reply that stores a template: its best fitness in each generation. */
  fitness?: number[];
  /** Where the app should go next. */
  returnTo?: string;
}

/** Nobody is signed in, and no sign-in is under way. */
export interface LoginStep extends Mailed {
  next: 'login';
}

export type Step = EnrolStep | VerifyStep | DoneStep | LoginStep;

export interface SignInRecord {
  /** Milliseconds since 1970; unique within the account. */
  at: number;
  outcome: Outcome;
  device: Device;
  /** The network, not the machine: an IPv4 address, or an IPv6 /56. */
  address: string;
  agent: string;
  current: boolean;
  disowned: boolean;
}

/** What the account page shows. It holds no timing, score or secret. */
export interface Overview {
  user: User;
  emailVerified: boolean;
  /** An address that waits for its link. */
  newEmail: string | null;
  /** False where the app checks the password itself: then the password and the address are the app's to change. */
  ownsPassword: boolean;
  canMail: boolean;
  touch: boolean;
  consentedAt: number | null;
  templates: { text: Text; device: Device; updatedAt: number }[];
  authenticator: boolean;
  recoveryCodesLeft: number;
  codes: CodeKind[];
  browsers: { id: string; agent: string; expiresAt: number }[];
  signIns: SignInRecord[];
}
