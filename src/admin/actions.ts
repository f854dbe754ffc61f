import { codeKinds, renewRecoveryCodes, spendCode } from '../accounts/codes.js';
import { disown } from '../accounts/factors.js';
import { withLogin } from '../accounts/logins.js';
import type { Services, Visitor } from '../accounts/services.js';
import { NO_VISITOR, noAccount, withAccount } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import type { CodeKind, User } from '../flow/steps.js';
import { strictnessValue } from '../rhythm/index.js';
import { findAccount } from '../store/accounts.js';
import { labelAttempt } from '../store/attempts.js';
import { writeAudit } from '../store/audit.js';
import { readSetting, writeSetting } from '../store/settings.js';
import type { Attempt, Db } from '../store/tables.js';
import { createAccounts } from './accounts-api.js';

/** A signed-in user whose role the caller has checked. */
export interface Admin {
  services: Services;
  user: User;
  visitor: Visitor;
}

export const ACTIONS = ['reenrol', 'unlock', 'disable', 'enable', 'endSessions'] as const;

/** A new set, if the code that the admin spent was one of their last. */
export interface Renewal {
  recoveryCodes?: string[] | undefined;
}

function audit(admin: Admin, db: Db, action: string, accountId: string | null, details = {}): Promise<void> {
  return writeAudit(db, { at: admin.services.settings.now(), admin: admin.user.username, action, accountId, details });
}

async function requireAccount({ services }: Admin, id: string): Promise<void> {
  if (!(await findAccount(services.store.reader, 'id', id))) throw noAccount();
}

/** The threshold for accounts that have none of their own. */
export async function siteThreshold({ settings }: Services, db: Db): Promise<number> {
  const set = await readSetting(db, 'threshold');
  return set === undefined ? strictnessValue(settings.rhythm.strictness) : Number(set);
}

/** What a threshold would let in. */
export interface Risk {
  /** The higher of the two FARs, or null if there is nothing to measure. */
  far: number | null;
  isRisky: boolean;
}

/**
 * Null goes back to the `strictness` option. Each try reads the setting, so every instance follows at once. A risky
 * one opens every account whose password is known, so it takes a code.
 */
export async function setSiteThreshold(
  admin: Admin,
  to: number | null,
  { far, isRisky }: Risk,
  code: string | undefined,
): Promise<Renewal & { threshold: number }> {
  const renewal = isRisky && to !== null ? await spendOwnCode(admin, code) : {};
  return admin.services.store.db.transaction().execute(async (tx) => {
    const from = await siteThreshold(admin.services, tx);
    await writeSetting(tx, 'threshold', to?.toString());
    const threshold = await siteThreshold(admin.services, tx);
    await audit(admin, tx, to === null ? 'thresholdCleared' : 'threshold', null, { from, to: threshold, far });
    return { threshold, ...renewal };
  });
}

export function ownCodeKinds({ services, visitor }: Admin): Promise<CodeKind[]> {
  return withLogin(services, visitor, async (work) => codeKinds(work));
}

/** An admin's session may have come by one false accept, which must not become the takeover of other accounts. */
function spendOwnCode({ services, visitor }: Admin, code: string | undefined): Promise<Renewal> {
  if (!code) throw new KeygaitError('invalid_code', 'This takes a code of your own: give one.');
  return withLogin(services, visitor, async (work) => {
    await spendCode(work, code);
    return { recoveryCodes: await renewRecoveryCodes(work) };
  });
}

/** Unlocking takes a code: done again and again, it would allow any number of guesses at rhythm and at codes. */
export async function actOn(
  admin: Admin,
  id: string,
  action: (typeof ACTIONS)[number],
  code: string | undefined,
): Promise<Renewal> {
  if (action === 'disable' && id === admin.user.id) {
    throw new KeygaitError('invalid_request', 'That would lock you out. Ask another admin to disable your account.');
  }
  await requireAccount(admin, id);
  const renewal = action === 'unlock' ? await spendOwnCode(admin, code) : {};
  // The entry comes first: the log may name an action that then failed, but never misses one that was done.
  await audit(admin, admin.services.store.db, action, id);
  await createAccounts(async () => admin.services)[action]({ id });
  return renewal;
}

export async function issueResetLink(
  admin: Admin,
  id: string,
  code: string | undefined,
): Promise<Renewal & { link: string }> {
  await requireAccount(admin, id);
  const renewal = await spendOwnCode(admin, code);
  await audit(admin, admin.services.store.db, 'resetLink', id);
  return { link: await createAccounts(async () => admin.services).reset({ id }), ...renewal };
}

/** Null goes back to the site's. One below the site's weakens an account where few would look, so it takes a code. */
export async function setOwnThreshold(
  admin: Admin,
  id: string,
  to: number | null,
  code: string | undefined,
): Promise<Renewal> {
  const { services } = admin;
  await requireAccount(admin, id);
  const weakens = to !== null && to < (await siteThreshold(services, services.store.reader));
  const renewal = weakens ? await spendOwnCode(admin, code) : {};
  await withAccount(services, id, NO_VISITOR, async ({ db, account }) => {
    await audit(admin, db, to === null ? 'ownThresholdCleared' : 'ownThreshold', id, { from: account.threshold, to });
    account.threshold = to;
  });
  return renewal;
}

/** `impostor` does all that the owner's "that was not me" does. A later label cannot put unlearned entries back. */
export function labelSignIn(admin: Admin, id: string, at: number, label: Attempt['label']): Promise<void> {
  return withAccount(admin.services, id, NO_VISITOR, async (work) => {
    const attempt = await (label === 'impostor' ? disown(work, at) : labelAttempt(work.db, id, at, label));
    if (!attempt) throw new KeygaitError('not_found', 'This account has no such sign-in.');
    await audit(admin, work.db, 'label', id, { signInAt: at, label });
  });
}
