import type { PublicKeyCredentialCreationOptionsJSON } from '@simplewebauthn/server';
import type { Services } from '../accounts/services.js';
import type { AccountTransaction } from '../accounts/transaction.js';
import type { Visitor } from '../accounts/visitor.js';
import type { KeygaitError } from '../errors.js';
import type { Device, Sample } from '../rhythm/index.js';

/** A way to show who one is after the password. ARCHITECTURE.md says how to add one. */
export interface Factor<Name extends string = string> {
  /** Its name in requests, replies and events. */
  name: Name;
  /** What the account holds of it. */
  list(tx: AccountTransaction): Credential[];
  remove(tx: AccountTransaction, id: string): Promise<void>;
  /** Present if the owner names its credentials. */
  rename?(tx: AccountTransaction, id: string, name: string): Promise<void>;
  /** Present if it is a strong proof. */
  proof?: StrongProof;
  /** Present if people set it up themselves. It is then a second factor, of which every account needs one. */
  enrolment?: Enrolment;
}

/** One template, passkey, authenticator or set of codes. */
export interface Credential {
  /** Unique within its factor and account. */
  id: string;
  device?: Device;
  name?: string;
  updatedAt?: number;
  lastUsedAt?: number;
}

export interface StrongProof {
  /** Whether the account could give it now. */
  isAvailable(tx: AccountTransaction): boolean;
  /** If `answer` is right, gives a function that uses it up. It changes nothing itself. */
  check(tx: AccountTransaction, answer: string): Promise<Spend | undefined>;
  /** Sends or gives what the person must answer, where there is such a thing. */
  challenge?(tx: AccountTransaction): Promise<object | undefined>;
  /** For an answer too long to guess: the longest that other people's wrong answers may hold it back. */
  longestDelayMs?(answer: string): number | undefined;
  /** For a wrong answer that was plainly meant for this proof: what to say in place of "wrong code". */
  refusalOf?(answer: string): KeygaitError | undefined;
  /** The ids of the credentials that a browser has used since a time. A report of that browser removes them. */
  usedSince?(tx: AccountTransaction, browserId: string, since: number): string[];
  /** It costs the owner so little that nothing is offered in its place after a sign-in. */
  isEffortless?: true;
  /** It shows only that someone reads the account's mail. */
  isMailed?: true;
}

export type Spend = () => Promise<void>;

/** The text that a template is of: the password, or the site's phrase. Each is also the name of its factor. */
export type Text = 'password' | 'phrase';

/** One typing of the password or the phrase. Without a sample, it was pasted or filled in. */
export interface Entry {
  text: string;
  sample?: Sample | undefined;
  device?: Device | undefined;
}

/** An entry whose text has been checked. */
export interface CheckedEntry extends Entry {
  of: Text;
}

/** What one request adds to an enrolment. */
export interface EnrolmentInput {
  entry?: CheckedEntry | undefined;
  consent?: boolean | undefined;
  code?: string | undefined;
  /** What the owner calls the new credential. */
  name?: string | undefined;
  visitor: Visitor;
}

/** How the visitor came to an enrolment. */
export interface Occasion {
  device: Device;
  /** Their password was pasted or filled in, so it is likely to be next time too. */
  wasFilledIn: boolean;
}

/** What a page needs to go on with an enrolment. */
export interface EnrolmentDetails {
  /** Entries needed in all, and still to come. Both grow while the entries are too unlike each other. */
  total: number;
  remaining: number;
  /** The entries so far were too unlike each other to keep, and the enrolment has started again. */
  problem?: 'unsteady';
  /** The best fitness in each generation, once the last entry is in. */
  fitness?: number[];
  /** `qr` is an image as a data URL. */
  authenticator?: { secret: string; uri: string; qr: string };
  /** The options for `navigator.credentials.create`. */
  passkey?: PublicKeyCredentialCreationOptionsJSON;
}

/** `Draft` is the enrolment so far. It is stored sealed between requests, so it must survive JSON. */
export interface Enrolment<Draft = unknown> {
  isPossible(tx: AccountTransaction, device: Device, hasPassword: boolean): boolean;
  /** Not every client can do it, so it is listed only for one whose `supports` names it. Any client may ask for it. */
  needsSupport?: true;
  /** Whether an enrolment may start with it unasked. Without this, it always may. */
  suitsAsDefault?(tx: AccountTransaction, occasion: Occasion): boolean;
  /** Whether to offer it to this account on this kind of device. */
  isLacking(tx: AccountTransaction, device: Device): boolean;
  begin(device: Device): Draft;
  describe(tx: AccountTransaction, draft: Draft): EnrolmentDetails;
  /** Runs outside any transaction, so it may be slow. Throws for input that it cannot use. */
  advance(services: Services, accountId: string, draft: Draft, input: EnrolmentInput): Promise<Draft>;
  /** `started` holds something that starting again would lose. */
  progress(draft: Draft): 'empty' | 'started' | 'complete';
  /** Stores a complete draft. */
  store(tx: AccountTransaction, draft: Draft): Promise<Credential>;
}
