import { sql } from 'kysely';
import type { Db, Engine } from '../tables.js';
import { changeTriggers, FORMAT_1_FACTS } from './change-triggers.js';

const OWNER = '"accountId" text not null references keygait_accounts (id) on delete cascade';

function statements(engine: Engine): string[] {
  const bytes = engine === 'sqlite' ? 'blob' : 'bytea';
  const serial = engine === 'sqlite' ? 'integer primary key' : 'bigserial primary key';
  return [
    `create table keygait_accounts (
        id text primary key, username text not null, "usernameKey" text not null unique,
        email text, "emailVerified" smallint not null, "newEmail" text, "passwordHash" text,
        roles text not null, source text not null, epoch integer not null, disabled smallint not null,
        enrolled smallint not null, "consentedAt" bigint, tries integer not null, threshold double precision,
        "createdAt" bigint not null, "lastAttemptAt" bigint not null)`,
    'create index keygait_accounts_email on keygait_accounts (lower(email))',
    'create index keygait_accounts_progress on keygait_accounts (disabled, enrolled, "consentedAt")',
    `create table keygait_secrets (
        ${OWNER}, name text not null, "updatedAt" bigint not null, sealed ${bytes} not null,
        primary key ("accountId", name))`,
    'create index keygait_secrets_name on keygait_secrets (name, "updatedAt", "accountId")',
    'create index keygait_secrets_sample on keygait_secrets (name, "accountId")',
    `create table keygait_pending (
        id text primary key, ${OWNER}, epoch integer not null, "expiresAt" bigint not null, sealed ${bytes} not null)`,
    `create table keygait_tokens (
        hash text primary key, kind text not null,
        "accountId" text references keygait_accounts (id) on delete cascade,
        epoch integer, data text not null, "expiresAt" bigint not null)`,
    `create table keygait_logins (
        id text primary key, ${OWNER}, epoch integer not null, at bigint not null, "seenAt" bigint not null)`,
    'create index keygait_logins_at on keygait_logins (at)',
    'create table keygait_sessions (hash text primary key, data text not null, "loginId" text, "expiresAt" bigint not null)',
    'create table keygait_throttles (hash text primary key, count integer not null, "expiresAt" bigint not null)',
    `create table keygait_attempts (
        ${OWNER}, at bigint not null, outcome text not null, monitor smallint not null, device text not null,
        text text, sampled smallint not null, tries integer not null, score double precision,
        matched smallint not null, label text, address text not null, agent text not null,
        cluster smallint not null default 0, primary key ("accountId", at))`,
    'create index keygait_attempts_at on keygait_attempts (at)',
    `create index keygait_attempts_rejected on keygait_attempts (at, "accountId", outcome, tries, matched, label)
        where outcome in ('code', 'enrolled') and tries > 0 and matched = 0`,
    `create index keygait_attempts_suspect on keygait_attempts (at, "accountId", outcome, tries, label)
        where outcome = 'open' or label = 'impostor'`,
    `create table keygait_changes (
        id ${serial}, sign smallint not null, day integer not null, cluster smallint not null, outcome text not null,
        monitor smallint not null, device text not null, text text, sampled smallint not null, tries integer not null,
        score double precision, matched smallint not null, label text)`,
    ...changeTriggers(engine, FORMAT_1_FACTS),
    'create table keygait_tallies (day integer primary key, tallies text not null)',
    `create table keygait_audit (
        id ${serial}, at bigint not null, admin text not null, action text not null,
        "accountId" text references keygait_accounts (id) on delete set null, details text not null)`,
    'create table keygait_refusals (day integer, reason text, count integer not null, primary key (day, reason))',
    ...['pending', 'tokens', 'logins', 'audit'].map(
      (table) => `create index keygait_${table}_account on keygait_${table} ("accountId")`,
    ),
    ...['pending', 'tokens', 'sessions', 'throttles'].map(
      (table) => `create index keygait_${table}_expiry on keygait_${table} ("expiresAt")`,
    ),
  ];
}

/** Creates the tables of release 0.1. */
export async function toFormat1(tx: Db, engine: Engine): Promise<void> {
  for (const statement of statements(engine)) await sql.raw(statement).execute(tx);
}
