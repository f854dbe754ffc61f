import type { Db, KnownBrowser } from './tables.js';
import type { Write } from './write-batch.js';

/** The account's browsers that hold any of these tokens. */
export function findBrowsers(db: Db, accountId: string, hashes: string[]): Promise<KnownBrowser[]> {
  return db
    .selectFrom('keygait_browsers')
    .selectAll()
    .where('accountId', '=', accountId)
    .where('hash', 'in', hashes)
    .execute();
}

/** The last used first. */
export function listBrowsers(db: Db, accountId: string): Promise<KnownBrowser[]> {
  return db
    .selectFrom('keygait_browsers')
    .selectAll()
    .where('accountId', '=', accountId)
    .orderBy('lastUsedAt', 'desc')
    .execute();
}

/** It leaves a stored hash alone: another account's sign-in may have just replaced the browser's token. */
export function browserWrite(db: Db, browser: KnownBrowser): Write {
  const { accountId, id, hash, ...rest } = browser;
  return db
    .insertInto('keygait_browsers')
    .values(browser)
    .onConflict((conflict) => conflict.columns(['accountId', 'id']).doUpdateSet(rest));
}

/** For every account that knows the browser. */
export async function replaceBrowserHash(db: Db, oldHashes: string[], hash: string): Promise<void> {
  await db.updateTable('keygait_browsers').set({ hash }).where('hash', 'in', oldHashes).execute();
}

export async function updateBrowsers(
  db: Db,
  accountId: string,
  changes: Partial<KnownBrowser>,
  exceptId = '',
): Promise<void> {
  await db
    .updateTable('keygait_browsers')
    .set(changes)
    .where('accountId', '=', accountId)
    .where('id', '!=', exceptId)
    .execute();
}

export async function deleteBrowsers(db: Db, accountId: string, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await db.deleteFrom('keygait_browsers').where('accountId', '=', accountId).where('id', 'in', ids).execute();
}
