import type { AccountChange } from '../../accounts/change-log.js';
import type { User } from '../../accounts/user.js';
import type { Visitor } from '../../accounts/visitor.js';
import type { Credential, EnrolmentDetails, Text } from '../../factors/factor.js';
import type { ProofName, SecondFactorName } from '../../factors/index.js';
import type { Browser, Device } from '../../rhythm/index.js';
import type { Outcome } from '../../store/tables.js';

/** Present on a reply whose request sent mail. After `failed`, the rest of the request still went through. */
export interface Mailed {
  mail?: 'sent' | 'failed';
}

export interface EnrolStep extends Mailed, EnrolmentDetails {
  next: 'enrol';
  username: string;
  /** What is being enrolled, and what could be instead. */
  factor: SecondFactorName;
  factors: SecondFactorName[];
  device: Device;
  /** Whether this site keeps templates for touch screens. */
  touch: boolean;
  phrase: string;
  /** The visitor is signed in already, and may give the enrolment up. */
  optional: boolean;
  /** Monitor mode: only consent is asked for, and it may be refused. */
  monitor: boolean;
  /** The sign-up is unfinished, so `/register` takes this name again, with another password. */
  canChooseAgain?: true;
  /** Opens the socket once. */
  ticket?: string;
}

/** Why no rhythm is taken in a sign-in, whatever is typed. */
export type ProofOnlyReason = 'tries_spent' | 'reported' | 'weak_password' | 'proof_required';

export interface VerifyStep extends Mailed {
  next: 'retype' | 'phrase' | 'code';
  username: string;
  reason: 'no_sample' | 'no_match' | 'no_template' | ProofOnlyReason;
  triesLeft: number;
  /** Present when the phrase would be taken. */
  phrase?: string;
  /** The strong proofs that count in this sign-in. One is taken at any of the three steps. */
  codes: ProofName[];
  browser: Browser;
  /** False where the sign-in began in another way of the app's, such as a magic link. */
  passwordChecked: boolean;
  /** Entries of this sign-in missed, and the template would learn them if the owner says that they typed them. */
  canLearnMisses: boolean;
  /** The account's rhythm is known only on the other kind of device. */
  newDevice?: true;
  /** No code can be mailed until the account's email has been confirmed. */
  emailUnconfirmed?: true;
}

/** What the owner is told at a sign-in. */
export interface Warnings {
  /** Other sign-ins with the right password that may not be the owner's, newest first. */
  otherSignIns?: SignInRecord[];
  /** The rhythm tries that failed in those. */
  failedTries?: number;
}

export interface DoneStep extends Mailed, Warnings {
  next: 'done';
  user: User;
  /** A set that the owner has yet to save. It is repeated until `/continue`, and the old set works until then. */
  recoveryCodes?: string[];
  /** Factors that the account lacks on `device`, the most useful first. `/enrol/start` adds one with no further code. */
  offers?: SecondFactorName[];
  device?: Device;
  /** The account's rhythm is not known on this kind of device, and the first offer would spare the next code here. */
  newDevice?: true;
  /** Why the owner should choose a new password now. */
  changePassword?: 'reported' | 'weak';
  /** On the reply that stores a template: its best fitness in each generation. */
  fitness?: number[];
  /** Where the app should go next. */
  returnTo?: string;
}

/** Nobody is signed in, and no sign-in is under way. */
export interface LoginStep extends Mailed {
  next: 'login';
  /** This session had a step under way, which has run out of time or was ended from elsewhere. */
  lapsed?: true;
}

/** Under `signInWith: 'email'`: a mail has gone to this email, and the sign-up goes on from its link. */
export interface ConfirmStep extends Mailed {
  next: 'confirm';
  email: string;
}

export type Step = EnrolStep | VerifyStep | DoneStep | LoginStep | ConfirmStep;

/** What to answer, and what the visitor's session and cookies hold from now on. */
export interface StepResult<S = Step> {
  step: S;
  visitor: Visitor;
}

export interface SignInRecord {
  /** Milliseconds since 1970; unique within the account. */
  at: number;
  outcome: Outcome;
  device: Device;
  /** The IP address: an IPv4 address, or an IPv6 /56. */
  address: string;
  agent: string;
  /** What its browser was to the account then. Null for a sign-in from before browsers were told apart. */
  browser: Browser | null;
  current: boolean;
  /** The owner has said "that was not me", or "that was me". */
  disowned: boolean;
  confirmed: boolean;
}

export interface BrowserRecord {
  id: string;
  agent: string;
  lastUsedAt: number;
  /** The password alone signs in from it. */
  remembered: boolean;
  /** When it stops being remembered, or else known. */
  expiresAt: number;
  current: boolean;
}

export interface ChangeRecord {
  kind: AccountChange['subject']['kind'];
  /** For `added` and `removed`. */
  factor?: string;
  at: number;
  /** A report has undone it, or would. */
  undone: boolean;
}

/** What the account page shows. It holds no timing, score or secret. */
export interface Overview {
  user: User;
  emailVerified: boolean;
  /** An email that waits for its link. */
  newEmail: string | null;
  /** False where the app checks the password itself: then the password and the email are the app's to change. */
  ownsPassword: boolean;
  canMail: boolean;
  touch: boolean;
  consentedAt: number | null;
  /** Every second factor's credentials. `templates` and `authenticator` say some of this again. */
  credentials: (Credential & { factor: SecondFactorName })[];
  /** The factors that `/account/factors/add` could start here, on a keyboard. */
  canAdd: SecondFactorName[];
  templates: { text: Text; device: Device; updatedAt: number }[];
  authenticator: boolean;
  recoveryCodesLeft: number;
  /** A new set is on offer, which `/done` shows. */
  recoveryCodesUnsaved: boolean;
  /** The strong proofs that count in this session, and whether a change would first take one. */
  codes: ProofName[];
  needsProof: boolean;
  newBrowserTriesLeft: number;
  browsers: BrowserRecord[];
  signIns: SignInRecord[];
  /** The `before` that gives older sign-ins, if there may be any. */
  olderSignIns: number | null;
  /** From a report until the password is changed: what has been changed since the reported sign-in. */
  report: { at: number; changes: ChangeRecord[] } | null;
}

/** What reporting a sign-in would do, besides ending every other session. */
export interface ReportPreview {
  signIn: SignInRecord;
  forgets: BrowserRecord[];
  changes: ChangeRecord[];
  /** The reporter is signed out too, and needs one of `codes` or another known browser to get back in. */
  signsOut: boolean;
  codes: ProofName[];
}
