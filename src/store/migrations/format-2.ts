import { sql } from 'kysely';
import { nameKey } from '../name-key.js';
import type { Db, Engine } from '../tables.js';
import { changeTriggers, FORMAT_1_FACTS } from './change-triggers.js';

const REMEMBERED_MS = 30 * 86_400_000;

const addColumns = (table: string, columns: string[]): string[] =>
  columns.map((column) => `alter table keygait_${table} add column ${column}`);

const RENAMES = [
  ...['accounts', 'pending', 'tokens', 'logins'].map(
    (table) => `alter table keygait_${table} rename column epoch to "credentialVersion"`,
  ),
  'alter table keygait_attempts rename column address to ip',
];

const NEW_COLUMNS = [
  ...addColumns('accounts', [
    '"reportedAt" bigint',
    '"lastDoubtfulAt" bigint not null default 0',
    '"lastStoppedAt" bigint not null default 0',
    '"passwordSetAt" bigint not null default 0',
    '"passwordUnconfirmed" smallint not null default 0',
    '"enrolmentBrowserId" text',
    'unfinished smallint not null default 0',
    '"trustsSeenCookies" smallint not null default 1',
    '"codesLockedUntil" bigint not null default 0',
    '"learnedEntries" integer not null default 0',
    '"learningSince" bigint not null default 0',
    'language text',
    '"languageIsFixed" smallint not null default 0',
  ]),
  ...addColumns('logins', ['"provedAt" bigint', '"passwordChecked" smallint not null default 0', '"browserId" text']),
  ...addColumns('pending', ['"endsAt" bigint not null default 0']),
  ...addColumns('attempts', ['browser text', '"browserId" text']),
  ...addColumns('throttles', [`name text not null default ''`, '"accountId" text']),
  'create index keygait_throttles_account on keygait_throttles ("accountId") where "accountId" is not null',
];

/** Remembered browsers were tokens. They become known browsers that are still remembered. */
const BROWSERS = [
  `create table keygait_browsers (
    "accountId" text not null references keygait_accounts (id) on delete cascade, id text not null,
    hash text not null, agent text not null, "knownAt" bigint, "lastUsedAt" bigint not null,
    "toldAt" bigint not null default 0, "rememberedUntil" bigint not null, tries integer not null, primary key ("accountId", id))`,
  'create index keygait_browsers_hash on keygait_browsers (hash, "accountId")',
  'create index keygait_browsers_used on keygait_browsers ("lastUsedAt")',
  `insert into keygait_browsers ("accountId", id, hash, agent, "knownAt", "lastUsedAt", "rememberedUntil", tries)
    select "accountId", hash, hash, data, "expiresAt" - ${REMEMBERED_MS}, "expiresAt" - ${REMEMBERED_MS}, "expiresAt", 0
    from keygait_tokens as token join keygait_accounts as account on account.id = token."accountId"
    where kind = 'browser' and token."credentialVersion" = account."credentialVersion"`,
  `delete from keygait_tokens where kind in ('browser', 'ticket')`,
];

/** The daily stats gain three facts, and the accounts' states two indexes. No attempt is rewritten. */
const forConsole = (engine: Engine): string[] => [
  ...addColumns('attempts', ['strictness double precision', '"newAccount" smallint not null default 0']),
  ...addColumns('changes', ['browser text', 'strictness double precision', '"newAccount" smallint not null default 0']),
  ...changeTriggers(engine, [...FORMAT_1_FACTS, 'browser', 'strictness', '"newAccount"']),
  'create index keygait_accounts_reported on keygait_accounts ("reportedAt", id) where "reportedAt" is not null',
  'create index keygait_accounts_delayed on keygait_accounts ("codesLockedUntil", id) where "codesLockedUntil" > 0',
];

const DATA = [
  'update keygait_accounts set "lastDoubtfulAt" = "lastAttemptAt", "lastStoppedAt" = "lastAttemptAt" where tries > 0',
  // An intruder who was reported holds a `keygait.seen` cookie too.
  `update keygait_accounts set "trustsSeenCookies" = 0
    where id in (select "accountId" from keygait_attempts where label = 'impostor' and outcome <> 'open')`,
  // With no template of it, the app's password may have come from a reset by mail.
  `update keygait_accounts set "passwordUnconfirmed" = 1 where source = 'app' and enrolled = 1
    and not exists (select 1 from keygait_secrets where "accountId" = id and name like 'template:password:%')`,
  // Format 1 gave every site one phrase. A site where nobody has enrolled it makes its own at start-up.
  `delete from keygait_settings where name = 'phrase' and value = 'the old mill stands near a lake' and not exists
    (select 1 from keygait_secrets where name in ('template:phrase:keyboard', 'template:phrase:touch'))`,
  // Steps that were under way last 10 minutes at most. Their owners sign in again.
  'delete from keygait_pending',
];

/** A name whose new key is taken keeps its old one, so that both accounts still sign in. */
async function rekeyNames(tx: Db, engine: Engine): Promise<void> {
  const isNotAscii = engine === 'sqlite' ? sql`"usernameKey" glob '*[^ -~]*'` : sql`"usernameKey" ~ '[^ -~]'`;
  const { rows } = await sql<{ id: string; usernameKey: string }>`
    select id, "usernameKey" from keygait_accounts where source <> 'app' and ${isNotAscii} order by "createdAt"`.execute(
    tx,
  );
  for (const { id, usernameKey } of rows) {
    const key = nameKey(usernameKey);
    if (key === usernameKey || !key) continue;
    await sql`update keygait_accounts set "usernameKey" = ${key}
      where id = ${id} and not exists (select 1 from keygait_accounts where "usernameKey" = ${key})`.execute(tx);
  }
}

/** Known browsers, fresh sessions and reports. Sealed values stay as they are. */
export async function toFormat2(tx: Db, engine: Engine): Promise<void> {
  for (const statement of [...RENAMES, ...NEW_COLUMNS, ...BROWSERS, ...DATA]) await sql.raw(statement).execute(tx);
  for (const statement of forConsole(engine)) await sql.raw(statement).execute(tx);
  await rekeyNames(tx, engine);
}
