import { compiled } from './compiled.js';
import type { Account, Db, Login, Outcome } from './tables.js';

export type LiveLogin = Pick<Login, 'accountId' | 'epoch' | 'at' | 'seenAt'> &
  Pick<Account, 'username' | 'email' | 'roles' | 'source' | 'disabled'>;

export const LIVE_COLUMNS = [
  'accountId',
  'login.epoch',
  'at',
  'seenAt',
  'username',
  'email',
  'roles',
  'source',
  'disabled',
] as const;

const selectLive = compiled((db, { id }: { id: string }) =>
  db
    .selectFrom('keygait_logins as login')
    .innerJoin('keygait_accounts as account', 'account.id', 'login.accountId')
    .select(LIVE_COLUMNS)
    .where('login.id', '=', id)
    .whereRef('login.epoch', '=', 'account.epoch'),
);

const insert = compiled((db, login: Login) => db.insertInto('keygait_logins').values(login));

/** Finds a login only while it carries its account's epoch. */
export async function findLogin(db: Db, id: string): Promise<LiveLogin | undefined> {
  return (await selectLive(db, { id }))[0];
}

export async function insertLogin(db: Db, login: Login): Promise<void> {
  await insert(db, login);
}

export async function touchLogin(db: Db, id: string, now: number): Promise<void> {
  await db.updateTable('keygait_logins').set({ seenAt: now }).where('id', '=', id).execute();
}

export async function deleteLogin(db: Db, id: string): Promise<void> {
  await db.deleteFrom('keygait_logins').where('id', '=', id).execute();
}

/** How the sign-in that a login came from was completed. */
export async function outcomeOf(db: Db, accountId: string, at: number): Promise<Outcome | undefined> {
  const query = db
    .selectFrom('keygait_attempts')
    .select('outcome')
    .where('accountId', '=', accountId)
    .where('at', '=', at);
  return (await query.executeTakeFirst())?.outcome;
}
