import { sql } from 'kysely';
import { format1NameKey, nameKey } from './name-key.js';
import type { Account, Db, Engine } from './tables.js';
import type { Write } from './write-batch.js';

export type NewAccount = Pick<Account, 'id' | 'username' | 'usernameKey' | 'source' | 'createdAt'> & Partial<Account>;

export function blankAccount(fields: NewAccount): Account {
  return {
    email: null,
    emailVerified: 0,
    newEmail: null,
    passwordHash: null,
    roles: '[]',
    credentialVersion: 0,
    disabled: 0,
    enrolled: 0,
    consentedAt: null,
    tries: 0,
    threshold: null,
    lastAttemptAt: 0,
    reportedAt: null,
    lastDoubtfulAt: 0,
    lastStoppedAt: 0,
    passwordSetAt: 0,
    passwordUnconfirmed: 0,
    enrolmentBrowserId: null,
    unfinished: 0,
    trustsSeenCookies: 0,
    codesLockedUntil: 0,
    learnedEntries: 0,
    learningSince: 0,
    language: null,
    languageIsFixed: 0,
    ...fields,
  };
}

/** False if the id or the name is taken. */
export async function insertAccount(db: Db, account: Account): Promise<boolean> {
  const result = await db
    .insertInto('keygait_accounts')
    .values(account)
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirst();
  return result.numInsertedOrUpdatedRows === 1n;
}

export function findAccount(db: Db, id: string): Promise<Account | undefined> {
  return db.selectFrom('keygait_accounts').selectAll().where('id', '=', id).executeTakeFirst();
}

/** Two names of format 1 may be one name today. One of them has kept its old key, and is found by that first. */
export async function findAccountByName(db: Db, username: string): Promise<Account | undefined> {
  const oldKey = format1NameKey(username);
  const keys = [oldKey, nameKey(username)];
  const found = await db.selectFrom('keygait_accounts').selectAll().where('usernameKey', 'in', keys).execute();
  return found.find(({ usernameKey }) => usernameKey === oldKey) ?? found[0];
}

/** Verified ones first. An email need not be unique: refusing a second use would tell a stranger who has an account. */
export function findAccountsByEmail(db: Db, spellings: string[], limit: number): Promise<Account[]> {
  return db
    .selectFrom('keygait_accounts')
    .selectAll()
    .where(
      sql`lower(email)`,
      'in',
      spellings.map((email) => sql`lower(${email})`),
    )
    .orderBy('emailVerified', 'desc')
    .limit(limit)
    .execute();
}

/** `siteThreshold` is the setting of that name. Every rhythm try needs it, and reading it here saves a statement. */
export type LockedAccount = Account & { siteThreshold: string | null };

/** Holds the account until the transaction ends. On SQLite the transaction already holds the whole file. */
export function lockAccount(tx: Db, engine: Engine, id: string): Promise<LockedAccount | undefined> {
  const setting = tx.selectFrom('keygait_settings').select('value').where('name', '=', 'threshold');
  const query = tx.selectFrom('keygait_accounts').selectAll().select(setting.as('siteThreshold')).where('id', '=', id);
  return (engine === 'postgres' ? query.forUpdate() : query).executeTakeFirst();
}

export const accountUpdate = (db: Db, id: string, changes: Partial<Account>): Write =>
  db.updateTable('keygait_accounts').set(changes).where('id', '=', id);

/** Everything else of the account's goes with it. */
export async function deleteAccount(db: Db, id: string): Promise<void> {
  await db.deleteFrom('keygait_accounts').where('id', '=', id).execute();
}

/** One page in the order of `usernameKey`, starting after the key `after`. */
export function listAccounts(db: Db, after: string, limit: number): Promise<Account[]> {
  return db
    .selectFrom('keygait_accounts')
    .selectAll()
    .where('usernameKey', '>', after)
    .orderBy('usernameKey')
    .limit(limit)
    .execute();
}
