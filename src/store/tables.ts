import type { Generated, Kysely } from 'kysely';
import type { Browser, Device } from '../rhythm/index.js';

/** SQLite has no boolean. Every time in these tables is in milliseconds since 1970. */
export type Flag = 0 | 1;

export interface Account {
  id: string;
  username: string;
  /** The name with case and look-alike forms folded: what makes two names the same. */
  usernameKey: string;
  email: string | null;
  emailVerified: Flag;
  /** An email address that waits for its link. */
  newEmail: string | null;
  /** Null where the app checks the password itself. */
  passwordHash: string | null;
  /** A JSON list. */
  roles: string;
  source: 'register' | 'import' | 'app';
  /** Raised to end the account's sessions. It voids every login, step and link that carries an older one. */
  credentialVersion: number;
  disabled: Flag;
  /** Has ever had a second factor. Never goes back to 0. */
  enrolled: Flag;
  consentedAt: number | null;
  /** Rhythm tries that new browsers have spent, all together. */
  tries: number;
  /** The account's own strictness, in place of the site's. */
  threshold: number | null;
  createdAt: number;
  lastAttemptAt: number;
  /** The earliest sign-in reported as someone else's since the password was set. New browsers then need a proof. */
  reportedAt: number | null;
  /** The latest sign-in that the owner should be told of, and the latest that was stopped. They save looking for any. */
  lastDoubtfulAt: number;
  lastStoppedAt: number;
  /** Sign-ins before this were made with another password. */
  passwordSetAt: number;
  /** The app changed the password, perhaps by a mailed link, and the owner has not yet been seen to know it. */
  passwordUnconfirmed: Flag;
  /** The browser in which the password alone starts an enrolment, after a sign-up or a link that allows one. */
  enrolmentBrowserId: string | null;
  /** A sign-up that has not reached its first sign-in. Its name can be taken again. */
  unfinished: Flag;
  /** Browsers that signed in under format 1 hold a `keygait.seen` cookie, and are known while this is set. */
  trustsSeenCookies: Flag;
  /** When the longest delay for wrong codes ends. The console lists accounts by it. */
  codesLockedUntil: number;
  /** How many entries the templates have learned since `learningSince`. */
  learnedEntries: number;
  learningSince: number;
  /** The tag of the language of the account's mail. Null stands for the site's. */
  language: string | null;
  /** The app gave the language, so the owner's browser does not change it. */
  languageIsFixed: Flag;
}

/** A browser in which the owner has enrolled or given a strong proof. */
export interface KnownBrowser {
  accountId: string;
  /** It stays the same when the browser's token is replaced. */
  id: string;
  /** Of the token in the browser's cookie, which serves every account that knows the browser. */
  hash: string;
  agent: string;
  /** Null for a browser that is known by its `keygait.seen` cookie alone. */
  knownAt: number | null;
  lastUsedAt: number;
  /** The owner has been told, in this browser, of the doubtful sign-ins up to this one. */
  toldAt: number;
  /** Until then the password alone signs in. */
  rememberedUntil: number;
  /** Rhythm tries that this browser has spent. */
  tries: number;
}

export interface Secret {
  accountId: string;
  name: string;
  sealed: Uint8Array;
  updatedAt: number;
}

export interface PendingRow {
  id: string;
  accountId: string;
  credentialVersion: number;
  sealed: Uint8Array;
  /** Progress moves this on. */
  expiresAt: number;
  /** Nothing moves this. */
  endsAt: number;
}

export interface Token {
  hash: string;
  /** `answered` grants nothing: it marks a passkey's challenge, or a socket's ticket, as used. */
  kind: 'answered' | 'invite' | 'signUp' | 'confirm' | 'reset' | 'rescue' | 'claim';
  accountId: string | null;
  credentialVersion: number | null;
  data: string;
  expiresAt: number;
}

/** keygait's own record of a signed-in session, whichever store holds the session itself. */
export interface Login {
  id: string;
  accountId: string;
  credentialVersion: number;
  /** The `at` of the attempt that it came from. */
  at: number;
  seenAt: number;
  /** When a strong proof was last given in it. */
  provedAt: number | null;
  /** Whether its sign-in began with the password, rather than in another way of the app's. */
  passwordChecked: Flag;
  browserId: string | null;
}

/**
 * `open` had the right password and was not completed. `code` was completed by a strong proof of any kind, a passkey
 * too. `passkey` took a passkey alone, so it had no password and no rhythm.
 */
export type Outcome = 'open' | 'match' | 'code' | 'passkey' | 'remembered' | 'enrolled' | 'monitored' | 'admitted';

/** One sign-in that had the right password or a passkey, with all its tries. */
export interface Attempt {
  accountId: string;
  /** Unique within the account. */
  at: number;
  outcome: Outcome;
  monitor: Flag;
  device: Device;
  /** The text of the last try, or null if rhythm was never scored. */
  text: 'password' | 'phrase' | null;
  /** Whether the client sent timings at all. */
  sampled: Flag;
  tries: number;
  /** The best pooled score of its tries, and whether one was accepted. */
  score: number | null;
  matched: Flag;
  /** Who typed, where the owner or an admin has said. `retried`: left open, and soon completed in the same browser. */
  label: 'owner' | 'impostor' | 'retried' | null;
  ip: string;
  agent: string;
  /** What the browser was to the account when the sign-in began, and which it was. Null under format 1. */
  browser: Browser | null;
  browserId: string | null;
  /** The strictness that its last try was judged at. Null with no try, and under format 1. */
  strictness: number | null;
  /** The account was younger than `NEW_ACCOUNT_MS`. The console watches for a flood of such accounts. */
  newAccount: Flag;
}

/** An attempt that came (`sign` 1) or went (-1), without whose it was. Triggers write these; an update makes two. */
export interface Change extends Omit<Attempt, 'accountId' | 'at' | 'ip' | 'agent' | 'browserId'> {
  sign: 1 | -1;
  day: number;
  cluster: number;
}

/** One count in its current window. */
export interface ThrottleRow {
  hash: string;
  /** The limit that it counts toward. */
  name: string;
  /** The account that it holds back, so that an unlock finds it. */
  accountId: string | null;
  count: number;
  expiresAt: number;
}

/** Something that an admin did. */
export interface AuditEntry {
  at: number;
  /** As it was then: the entry outlives the admin's account. */
  admin: string;
  action: string;
  /** Null for a change to the whole site, and once the account is deleted. */
  accountId: string | null;
  /** A JSON object. */
  details: string;
}

export interface Tables {
  keygait_settings: { name: string; value: string };
  keygait_accounts: Account;
  keygait_browsers: KnownBrowser;
  keygait_secrets: Secret;
  keygait_pending: PendingRow;
  keygait_tokens: Token;
  keygait_logins: Login;
  /** `loginId` repeats the one in `data`, for a join. */
  keygait_sessions: { hash: string; data: string; loginId: string | null; expiresAt: number };
  keygait_throttles: ThrottleRow;
  keygait_attempts: Attempt & { cluster: Generated<number> };
  keygait_changes: Change & { id: Generated<number> };
  keygait_tallies: { day: number; tallies: string };
  keygait_audit: AuditEntry & { id: Generated<number> };
  keygait_refusals: { day: number; reason: string; count: number };
}

/** The database, or a transaction in it. */
export type Db = Kysely<Tables>;
export type Engine = 'sqlite' | 'postgres';

export interface Connection {
  engine: Engine;
  db: Db;
  /** For reads that must not queue behind a transaction. */
  reader: Db;
  /** For migrations, whose statements take as long as the tables are large. */
  migrator: Db;
}
