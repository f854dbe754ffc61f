// The states that the console shows and filters accounts by. Each is defined once, as a query for the accounts in it.
import { type RawBuilder, sql } from 'kysely';
import { MAX_TRIES } from '../rhythm/index.js';
import type { Account, Db } from './tables.js';

/** The most urgent first. */
export const STATES = ['disabled', 'attacked', 'locked', 'triesSpent'] as const;
export type State = (typeof STATES)[number];

export interface StateRules {
  now: number;
  /** The count at which a throttle of each name holds its account back. */
  limits: Record<string, number>;
  /** An open sign-in that is younger than this may still be completed. */
  underWayMs: number;
  /** How long a stopped sign-in counts as an attack. */
  attackLastsMs: number;
}

/** What holds an account back for now: a throttle, by its name, or `codes` for the delay after wrong ones. */
export interface Lock {
  reason: string;
  until: number;
}

/**
 * Whether an open `attempt` at `account` was stopped by the second factor. One that was left before any try counts
 * only if the account had a second factor by then. Where no consent marks when that was, the sign-up's own attempt is
 * passed over.
 */
export const wasStopped = ({ underWayMs }: StateRules): RawBuilder<unknown> =>
  sql`(attempt.tries > 0 or account.enrolled = 1
    and attempt.at > coalesce(account."consentedAt", account."createdAt" + ${underWayMs}))`;

function locks({ now, limits }: StateRules): RawBuilder<unknown> {
  const usedUp = Object.entries(limits).map(([name, limit]) => sql`name = ${name} and count >= ${limit}`);
  return sql`select "accountId" as id, name as reason, "expiresAt" as until from keygait_throttles
      where "accountId" is not null and "expiresAt" > ${now} and (${sql.join(usedUp, sql` or `)})
    union all select id, 'codes', "codesLockedUntil" from keygait_accounts
      where "codesLockedUntil" > 0 and "codesLockedUntil" > ${now}`;
}

/**
 * The present password was used in a reported sign-in, or lately in a stopped one that nobody has owned. One that stopped
 * in a known browser is nearly always the owner's, and does not count.
 */
function attacked(rules: StateRules): RawBuilder<unknown> {
  const { now, underWayMs, attackLastsMs } = rules;
  return sql`select id from keygait_accounts where "reportedAt" is not null
    union all select attempt."accountId"
      from keygait_attempts as attempt join keygait_accounts as account on account.id = attempt."accountId"
      where (attempt.outcome = 'open' or attempt.label = 'impostor') and attempt.label is null
        and coalesce(attempt.browser, 'new') = 'new'
        and attempt.at > ${now - attackLastsMs} and attempt.at > account."passwordSetAt" and ${wasStopped(rules)}
        and (attempt.at < ${now - underWayMs} or attempt.tries >= ${MAX_TRIES})`;
}

/** Each gives a column `id`, in which an account may come more than once. */
const IN_STATE: Record<State, (rules: StateRules) => RawBuilder<unknown>> = {
  disabled: () => sql`select id from keygait_accounts where disabled = 1`,
  attacked,
  locked: locks,
  triesSpent: () => sql`select id from keygait_accounts where tries >= ${MAX_TRIES}
    union all select "accountId" from keygait_browsers where tries >= ${MAX_TRIES}`,
};

/** Gives the states of any of these accounts. */
export async function findStates(db: Db, rules: StateRules, ids: string[]): Promise<(id: string) => State[]> {
  if (ids.length === 0) return () => [];
  const idsIn = async (state: State): Promise<Set<string>> => {
    const { rows } = await sql<{ id: string }>`
      select distinct id from (${IN_STATE[state](rules)}) as found where id in (${sql.join(ids)})`.execute(db);
    return new Set(rows.map(({ id }) => id));
  };
  const found = await Promise.all(STATES.map(idsIn));
  return (id) => STATES.filter((_, i) => found[i]!.has(id));
}

export async function findLocks(db: Db, rules: StateRules, id: string): Promise<Lock[]> {
  const { rows } = await sql<Lock>`select reason, max(until) as until from (${locks(rules)}) as found
    where id = ${id} group by reason order by reason`.execute(db);
  return rows;
}

/** It counts no further than `limit`. */
export async function countInState(db: Db, rules: StateRules, state: State, limit: number): Promise<number> {
  const { rows } = await sql<{ count: number }>`select count(*) as count
    from (select distinct id from (${IN_STATE[state](rules)}) as found limit ${limit}) as counted`.execute(db);
  return rows[0]!.count;
}

/** One page in the order of `usernameKey`, starting after the key `after`. */
export async function listInState(
  db: Db,
  rules: StateRules,
  state: State,
  { after, limit }: { after: string; limit: number },
): Promise<Account[]> {
  const { rows } = await sql<Account>`select * from keygait_accounts
    where id in (select id from (${IN_STATE[state](rules)}) as found) and "usernameKey" > ${after}
    order by "usernameKey" limit ${limit}`.execute(db);
  return rows;
}
