import { compiled } from './compiled.js';
import { LIVE_COLUMNS, type LiveLogin } from './logins.js';
import type { Db, Tables } from './tables.js';
import { digest } from './tokens.js';

export type StoredSession = Omit<Tables['keygait_sessions'], 'hash'>;

const select = compiled((db, { hash, now }: { hash: string; now: number }) =>
  db
    .selectFrom('keygait_sessions')
    .leftJoin('keygait_logins as login', 'login.id', 'loginId')
    .leftJoin('keygait_accounts as account', (join) =>
      join
        .onRef('account.id', '=', 'login.accountId')
        .onRef('account.credentialVersion', '=', 'login.credentialVersion'),
    )
    .select(['data', ...LIVE_COLUMNS])
    .where('hash', '=', hash)
    .where('expiresAt', '>', now),
);

/** Gives the session's login too, as `findLogin` would, so that a signed-in request makes one query. */
export async function readSession(
  db: Db,
  id: string,
  now: number,
): Promise<{ data: string; login: LiveLogin | undefined } | undefined> {
  const [row] = await select(db, { hash: digest(id), now });
  return row && { data: row.data, login: row.username === null ? undefined : (row as LiveLogin) };
}

export async function writeSession(db: Db, id: string, session: StoredSession): Promise<void> {
  await db
    .insertInto('keygait_sessions')
    .values({ hash: digest(id), ...session })
    .onConflict((conflict) => conflict.column('hash').doUpdateSet(session))
    .execute();
}

export async function deleteSession(db: Db, id: string): Promise<void> {
  await db.deleteFrom('keygait_sessions').where('hash', '=', digest(id)).execute();
}
