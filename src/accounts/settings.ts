import type { Wording } from '../languages/wording.js';
import type { Strictness } from '../rhythm/index.js';
import type { BreachOptions } from './passwords/breach-check.js';
import type { User } from './user.js';

export type Mode = 'enforce' | 'monitor';

/** In these names an address is an IP address: an IPv4 address, or an IPv6 /56. */
export interface Limits {
  /** Wrong passwords in 15 minutes. */
  failuresPerAddress: number;
  /** The same, for one account. Each known browser has an allowance of this size to itself. */
  failuresPerAccountAndAddress: number;
  /** Wrong passwords in an hour. Each IP address that the account has signed in from has this allowance to itself. */
  failuresPerAccount: number;
  /** Sign-ins with the right password in an hour, counted apart for each known browser and familiar IP address. */
  signInsPerAccount: number;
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

export type MailKind =
  | 'confirm'
  | 'already_registered'
  | 'invite'
  | 'claim'
  | 'reset'
  | 'code'
  | 'new_browser'
  | 'passkey_used'
  | 'failed_tries'
  | 'factor_added'
  | 'factor_removed'
  | 'codes_replaced'
  | 'password_changed'
  | 'email_changed';

/** Plain text, ready to send. The other fields are for an app that writes its own. */
export interface Mail {
  to: string;
  subject: string;
  text: string;
  kind: MailKind;
  /** The language of the subject and the text, as a tag such as `de`. */
  language: string;
  username?: string;
  link?: string;
  code?: string;
}

export type SendMail = (mail: Mail) => unknown;

/** The options that the flows need, checked and with defaults filled in. */
export interface Settings {
  signInWith: 'username' | 'email';
  registration: 'open' | 'invite' | 'closed';
  beforeRegister?: ((registration: Registration) => string | undefined | Promise<string | undefined>) | undefined;
  requireStrongProof?: ((user: User) => boolean | Promise<boolean>) | undefined;
  rhythm: {
    mode: Mode | ((user: User) => Mode | Promise<Mode>);
    strictness: Strictness;
    touch: boolean;
    phrase?: string | undefined;
  };
  breachCheck?: BreachOptions | undefined;
  session: { idleSeconds: number; absoluteSeconds: number };
  limits: Limits;
  keepAttemptsDays: number;
  siteName: string;
  origin?: string | undefined;
  trustedOrigins: string[];
  sendMail?: SendMail | undefined;
  siteLanguage: string;
  /** The messages in a language, or in the site's if that one is not on offer. `request` is a `Visitor`'s. */
  wordingIn(language: string | null | undefined, request?: unknown): Wording;
  /** The public URL of a path under `basePath`. */
  linkTo(path: string): string;
  now(): number;
}
