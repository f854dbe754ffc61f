import { strictnessValue } from '../rhythm/index.js';
import { readSetting } from '../store/settings.js';
import type { Db } from '../store/tables.js';
import type { Services } from './services.js';
import type { AccountTransaction } from './transaction.js';

/** The strictness that is set in the console, else the option's. Each try reads it, so every instance follows at once. */
export async function siteStrictness({ settings }: Services, db: Db): Promise<number> {
  const set = await readSetting(db, 'threshold');
  return set === undefined ? strictnessValue(settings.rhythm.strictness) : Number(set);
}

/** The account's own strictness, else the site's. */
export async function accountStrictness({ services, db, account }: AccountTransaction): Promise<number> {
  return account.threshold ?? siteStrictness(services, db);
}
