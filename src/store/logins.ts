import { compiledLookup } from './compiled.js';
import type { Account, Db, Login, Outcome } from './tables.js';

export type LiveLogin = Pick<Login, 'accountId' | 'epoch' | 'at' | 'seenAt'> &
  Pick<Account, 'username' | 'email' | 'roles' | 'source' | 'disabled'>;

/** Finds a login only while it carries its account's epoch. */
export const findLogin: (db: Db, id: string) => Promise<LiveLogin | undefined> = compiledLookup((db) =>
  db
    .selectFrom('keygait_logins as login')
    .innerJoin('keygait_accounts as account', 'account.id', 'login.accountId')
    .select(['accountId', 'login.epoch', 'at', 'seenAt', 'username', 'email', 'roles', 'source', 'disabled'])
    .where('login.id', '=', '')
    .whereRef('login.epoch', '=', 'account.epoch'),
);

export async function insertLogin(db: Db, login: Login): Promise<void> {
  await db.insertInto('keygait_logins').values(login).execute();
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
