import { compiled } from './compiled.js';
import type { Account, Db, Login } from './tables.js';
import type { Write } from './write-batch.js';

export type LiveLogin = Omit<Login, 'id'> &
  Pick<Account, 'username' | 'email' | 'emailVerified' | 'roles' | 'disabled'>;

export const LIVE_COLUMNS = [
  'accountId',
  'login.credentialVersion',
  'at',
  'seenAt',
  'provedAt',
  'passwordChecked',
  'browserId',
  'username',
  'email',
  'emailVerified',
  'roles',
  'disabled',
] as const;

const selectLive = compiled((db, { id }: { id: string }) =>
  db
    .selectFrom('keygait_logins as login')
    .innerJoin('keygait_accounts as account', 'account.id', 'login.accountId')
    .select(LIVE_COLUMNS)
    .where('login.id', '=', id)
    .whereRef('login.credentialVersion', '=', 'account.credentialVersion'),
);

/** Finds a login only while it carries its account's credential version. */
export async function findLogin(db: Db, id: string): Promise<LiveLogin | undefined> {
  return (await selectLive(db, { id }))[0];
}

export const loginInsert = (db: Db, login: Login): Write => db.insertInto('keygait_logins').values(login);

export async function touchLogin(db: Db, id: string, now: number): Promise<void> {
  await db.updateTable('keygait_logins').set({ seenAt: now }).where('id', '=', id).execute();
}

/** The browser's logins are no longer fresh. */
export async function forgetProofs(db: Db, accountId: string, browserId: string): Promise<void> {
  const update = db.updateTable('keygait_logins').set({ provedAt: null }).where('accountId', '=', accountId);
  await update.where('browserId', '=', browserId).execute();
}

export const loginDelete = (db: Db, id: string): Write => db.deleteFrom('keygait_logins').where('id', '=', id);

export async function deleteLoginsOfBrowser(db: Db, accountId: string, browserId: string): Promise<void> {
  await db.deleteFrom('keygait_logins').where('accountId', '=', accountId).where('browserId', '=', browserId).execute();
}
