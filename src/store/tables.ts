import type { Generated, Kysely } from 'kysely';
import type { Device } from '../rhythm/index.js';

/** SQLite has no boolean. Every time in these tables is in milliseconds since 1970. */
export type Flag = 0 | 1;

export interface Account {
  id: string;
  username: string;
  /** The name with case and look-alike forms folded: what makes two names the same. */
  usernameKey: string;
  email: string | null;
  emailVerified: Flag;
  /** An address that waits for its link. */
  newEmail: string | null;
  /** Null where the app checks the password itself. */
  passwordHash: string | null;
  /** A JSON list. */
  roles: string;
  source: 'register' | 'import' | 'app';
  /** Raised by each change of a credential, which voids whatever carries an older one. */
  epoch: number;
  disabled: Flag;
  /** Has ever had a template or an authenticator. Never goes back to 0. */
  enrolled: Flag;
  consentedAt: number | null;
  /** Rhythm tries failed since the last match or code. */
  tries: number;
  /** The account's own threshold, in place of the site's. */
  threshold: number | null;
  createdAt: number;
  lastAttemptAt: number;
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
  epoch: number;
  sealed: Uint8Array;
  expiresAt: number;
}

export interface Token {
  hash: string;
  kind: 'ticket' | 'browser' | 'invite' | 'confirm' | 'reset' | 'rescue' | 'claim';
  accountId: string | null;
  epoch: number | null;
  data: string;
  expiresAt: number;
}

/** keygait's own record of a signed-in session, whichever store holds the session itself. */
export interface Login {
  id: string;
  accountId: string;
  epoch: number;
  /** The `at` of the attempt that it came from. */
  at: number;
  seenAt: number;
}

/** `open` is a sign-in that had the right password and was not completed. */
export type Outcome = 'open' | 'match' | 'code' | 'remembered' | 'enrolled' | 'monitored' | 'admitted';

/** One sign-in that had the right password, with all its tries. */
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
  /** Who typed, where the owner or an admin has said. */
  label: 'owner' | 'impostor' | null;
  address: string;
  agent: string;
}

/** An attempt that came (`sign` 1) or went (-1), without whose it was. Triggers write these; an update makes two. */
export interface Change extends Omit<Attempt, 'accountId' | 'at' | 'address' | 'agent'> {
  sign: 1 | -1;
  day: number;
  cluster: number;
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
  keygait_secrets: Secret;
  keygait_pending: PendingRow;
  keygait_tokens: Token;
  keygait_logins: Login;
  /** `loginId` repeats the one in `data`, for a join. */
  keygait_sessions: { hash: string; data: string; loginId: string | null; expiresAt: number };
  keygait_throttles: { hash: string; count: number; expiresAt: number };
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
}
