import { strictnessValue } from '../rhythm/index.js';
import { readSetting } from '../store/settings.js';
import type { Db } from '../store/tables.js';
import type { Services } from './services.js';
import type { AccountTransaction } from './transaction.js';

const orConfigured = ({ settings }: Services, set: string | null): number =>
  set === null ? strictnessValue(settings.rhythm.strictness) : Number(set);

/** The strictness that is set in the console, else the option's. Each try reads it, so every instance follows at once. */
export async function siteStrictness(services: Services, db: Db): Promise<number> {
  return orConfigured(services, (await readSetting(db, 'threshold')) ?? null);
}

/** The account's own strictness, else the site's. */
export function accountStrictness({ services, account, siteThreshold }: AccountTransaction): number {
  return account.threshold ?? orConfigured(services, siteThreshold);
}
