import { setImmediate as breathe } from 'node:timers/promises';
import { type SqlBool, sql } from 'kysely';
import type { Account, Db, Secret } from './tables.js';

/** SQLite stops the event loop while it works, so searching and ranking read this many rows at a time. */
const ROWS_AT_ONCE = 4000;
const ATTEMPTS_RANKED = 5000;

export interface AccountCounts {
  accounts: number;
  enrolled: number;
  consented: number;
}

/** Of the accounts that are not disabled. It reads one narrow index. */
export function countAccounts(db: Db): Promise<AccountCounts> {
  return db
    .selectFrom('keygait_accounts')
    .select([
      sql<number>`count(*)`.as('accounts'),
      sql<number>`coalesce(sum(enrolled), 0)`.as('enrolled'),
      sql<number>`count("consentedAt")`.as('consented'),
    ])
    .where('disabled', '=', 0)
    .executeTakeFirstOrThrow();
}

export async function countHolders(db: Db, name: string): Promise<number> {
  const query = db.selectFrom('keygait_secrets').select(sql<number>`count(*)`.as('count')).where('name', '=', name);
  return (await query.executeTakeFirstOrThrow()).count;
}

export type Listed = Omit<Secret, 'sealed'> & Pick<Account, 'threshold'>;

/** The values of one name that belong to the first `limit` enabled accounts, by id. */
export function firstSecrets(db: Db, name: string, limit: number): Promise<Listed[]> {
  return db
    .selectFrom('keygait_secrets')
    .innerJoin('keygait_accounts', 'id', 'accountId')
    .select(['accountId', 'name', 'updatedAt', 'threshold'])
    .where('name', '=', name)
    .where('disabled', '<>', 1)
    .orderBy('accountId')
    .limit(limit)
    .execute();
}

export function findSecret(db: Db, accountId: string, name: string): Promise<Secret | undefined> {
  return db
    .selectFrom('keygait_secrets')
    .selectAll()
    .where('accountId', '=', accountId)
    .where('name', '=', name)
    .executeTakeFirst();
}

export interface Search {
  /** Part of a name or an address, or a whole id. */
  text: string;
  /** `text`, folded as names are. */
  key: string;
  after: string;
  limit: number;
}

/** One page in the order of `usernameKey`, starting after the key `after`. */
export async function searchAccounts(db: Db, { text, key, after, limit }: Search): Promise<Account[]> {
  const within = (part: string): string => `%${part.replace(/[!%_]/g, '!$&')}%`;
  const fits = sql<SqlBool>`(id = ${text} or lower(email) like lower(${within(text)}) escape '!' or case source
    when 'app' then lower(username) like lower(${within(text)}) escape '!'
    else "usernameKey" like ${within(key)} escape '!' end)`;
  const found: Account[] = [];
  for (let from = after; ; await breathe()) {
    const rest = db.selectFrom('keygait_accounts').where('usernameKey', '>', from).orderBy('usernameKey');
    const last = await rest.select('usernameKey').limit(1).offset(ROWS_AT_ONCE).executeTakeFirst();
    const stretch = (last ? rest.where('usernameKey', '<=', last.usernameKey) : rest).selectAll().where(fits);
    found.push(...(await stretch.limit(limit - found.length).execute()));
    if (!last || found.length === limit) return found;
    from = last.usernameKey;
  }
}

/** Each begins with the condition of its partial index, word for word, or the index would not be used. */
const RANKINGS = {
  rejected: {
    attempts: sql`outcome in ('code', 'enrolled') and tries > 0 and matched = 0 and coalesce(label, '') <> 'impostor'`,
    counts: sql`true`,
  },
  suspect: {
    attempts: sql`(outcome = 'open' or label = 'impostor') and coalesce(label, '') <> 'owner'`,
    // Leaving before a try says nothing until the account has a second factor to stop at.
    counts: sql`(attempt.tries > 0 or label = 'impostor'
      or (enrolled = 1 and at > coalesce("consentedAt", "createdAt" + 600000)))`,
  },
};

export type Ranking = keyof typeof RANKINGS;

export interface Ranked extends Account {
  /** Of the attempts that put it on the list: how many, how many of them were disowned, and the latest. */
  attempts: number;
  disowned: number;
  latestAt: number;
}

/** The accounts with most of the site's latest `ATTEMPTS_RANKED` attempts of a kind. Disowned ones come first. */
export async function rankAccounts(db: Db, ranking: Ranking, offset: number, limit: number): Promise<Ranked[]> {
  const { attempts, counts } = RANKINGS[ranking];
  const { rows } = await sql<Ranked>`
    select account.*, attempts, disowned, "latestAt"
    from (
      select "accountId", count(*) as attempts, count(nullif(label, 'owner')) as disowned, max(at) as "latestAt"
      from (
        select "accountId", at, tries, label from keygait_attempts where ${attempts}
        order by at desc limit ${ATTEMPTS_RANKED}
      ) as attempt join keygait_accounts on id = "accountId"
      where ${counts} group by "accountId"
      order by disowned desc, attempts desc, "latestAt" desc, "accountId" limit ${limit} offset ${offset}
    ) as ranked join keygait_accounts as account on id = "accountId"
    order by disowned desc, attempts desc, "latestAt" desc, id`.execute(db);
  return rows;
}
