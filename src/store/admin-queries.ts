import { setImmediate as yieldToRequests } from 'node:timers/promises';
import { type RawBuilder, type SqlBool, sql } from 'kysely';
import { MAX_TRIES } from '../rhythm/index.js';
import { type StateRules, wasStopped } from './account-states.js';
import type { Account, Db, Secret } from './tables.js';

/** SQLite stops the event loop while it works, so a search reads this many rows at a time. */
const ROWS_AT_ONCE = 4000;
/** Rankings are of the site's latest attempts of a kind, so that they stay quick. */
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

export type ListedSecret = Omit<Secret, 'sealed'> & Pick<Account, 'threshold' | 'createdAt'>;

/** The values of one name that belong to the first `limit` enabled accounts, by id. */
export function firstSecrets(db: Db, name: string, limit: number): Promise<ListedSecret[]> {
  return db
    .selectFrom('keygait_secrets')
    .innerJoin('keygait_accounts', 'id', 'accountId')
    .select(['accountId', 'name', 'updatedAt', 'threshold', 'createdAt'])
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
  /** Part of a name or an email, or a whole id. */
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
  for (let from = after; ; await yieldToRequests()) {
    const rest = db.selectFrom('keygait_accounts').where('usernameKey', '>', from).orderBy('usernameKey');
    const last = await rest.select('usernameKey').limit(1).offset(ROWS_AT_ONCE).executeTakeFirst();
    const stretch = (last ? rest.where('usernameKey', '<=', last.usernameKey) : rest).selectAll().where(fits);
    found.push(...(await stretch.limit(limit - found.length).execute()));
    if (!last || found.length === limit) return found;
    from = last.usernameKey;
  }
}

/** `condition` must begin with that of a partial index, word for word, or the index would not be used. */
const latestAttempts = (condition: RawBuilder<unknown>): RawBuilder<unknown> =>
  sql`select "accountId", at, tries, label from keygait_attempts where ${condition}
    order by at desc limit ${sql.lit(ATTEMPTS_RANKED)}`;

/** The rows of the rejections that `KINDS.judged` counts: completed after failing, or left with every try spent. */
const rejections = (): RawBuilder<unknown> => sql`
  select * from (${latestAttempts(sql`outcome in ('code', 'enrolled') and tries > 0 and matched = 0`)}) as completed
  where coalesce(label, '') <> 'impostor'
  union all
  select * from (${latestAttempts(sql`(outcome = 'open' or label = 'impostor')`)}) as unfinished
  where label in ('retried', 'owner') and tries >= ${MAX_TRIES}`;

const suspects = (rules: StateRules): RawBuilder<unknown> => sql`
  select attempt.* from (
    ${latestAttempts(sql`(outcome = 'open' or label = 'impostor') and coalesce(label, '') not in ('owner', 'retried')`)}
  ) as attempt join keygait_accounts as account on account.id = attempt."accountId"
  where attempt.label = 'impostor' or ${wasStopped(rules)}`;

const RANKINGS = { rejected: rejections, suspect: suspects };

export type Ranking = keyof typeof RANKINGS;

export interface Ranked extends Account {
  /** Of the attempts that put it on the list: how many, how many of them were reported, and the latest. */
  attempts: number;
  disowned: number;
  latestAt: number;
}

/** Gives how many of the rejections that `rankAccounts` counts for any of these accounts were on touch screens. */
export async function countTouchRejections(db: Db, ids: string[]): Promise<(id: string) => number> {
  if (ids.length === 0) return () => 0;
  // The device is not in the indexes, so it is looked up for these accounts alone.
  const { rows } = await sql<{ id: string; count: number }>`
    select rejected."accountId" as id, count(*) as count
    from (${rejections()}) as rejected join keygait_attempts as attempt
      on attempt."accountId" = rejected."accountId" and attempt.at = rejected.at
    where rejected."accountId" in (${sql.join(ids)}) and attempt.device = 'touch'
    group by rejected."accountId"`.execute(db);
  const counts = new Map(rows.map(({ id, count }) => [id, count]));
  return (id) => counts.get(id) ?? 0;
}

/** The accounts with most attempts of a kind. Those with reported ones come first. */
export async function rankAccounts(
  db: Db,
  rules: StateRules,
  ranking: Ranking,
  { offset, limit }: { offset: number; limit: number },
): Promise<Ranked[]> {
  const { rows } = await sql<Ranked>`
    select account.*, attempts, disowned, "latestAt"
    from (
      select "accountId", count(*) as attempts, count(case label when 'impostor' then 1 end) as disowned,
        max(at) as "latestAt"
      from (${RANKINGS[ranking](rules)}) as listed group by "accountId"
      order by disowned desc, attempts desc, "latestAt" desc, "accountId" limit ${limit} offset ${offset}
    ) as ranked join keygait_accounts as account on id = "accountId"
    order by disowned desc, attempts desc, "latestAt" desc, id`.execute(db);
  return rows;
}

/** Of the latest rejections, those from `since` on: how many they are, and of how many accounts. */
export async function countRejectedAccounts(db: Db, since: number): Promise<{ attempts: number; accounts: number }> {
  const { rows } = await sql<{ attempts: number; accounts: number }>`
    select count(*) as attempts, count(distinct "accountId") as accounts
    from (${rejections()}) as rejected where at >= ${since}`.execute(db);
  return rows[0]!;
}
