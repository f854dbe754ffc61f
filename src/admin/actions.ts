import type { Services } from '../accounts/services.js';
import { findLiveLogin, isFresh, notSignedIn, proofRequired } from '../accounts/sessions/identity.js';
import { siteStrictness } from '../accounts/strictness.js';
import { type AccountTransaction, changeLockedAccount, noAccount } from '../accounts/transaction.js';
import { type User, userOf } from '../accounts/user.js';
import { NO_VISITOR, type Visitor } from '../accounts/visitor.js';
import { KeygaitError } from '../errors.js';
import { evict, findSignIn } from '../flow/report.js';
import { lockAccount } from '../store/accounts.js';
import { labelAttempt } from '../store/attempts.js';
import { writeAudit } from '../store/audit.js';
import { writeSetting } from '../store/settings.js';
import { ACCOUNT_ACTIONS, issueRescueLink } from './accounts-api.js';

/** A signed-in user who had the admin role when their request was read. */
export interface Admin {
  services: Services;
  user: User;
  visitor: Visitor;
  /** Whether they still have it, given their account as it stands when the change is written. */
  hasRole(user: User): boolean;
}

export type ActionName = keyof typeof ACCOUNT_ACTIONS;
export const ACTION_NAMES = Object.keys(ACCOUNT_ACTIONS) as ActionName[];

/**
 * The one way in which an admin changes anything. The admin's account is locked with the target's, so that they are
 * still signed in, still an admin and still fresh when the change is written. The audit entry is written with it.
 */
async function asAdmin<T>(admin: Admin, targetId: string, change: (tx: AccountTransaction) => Promise<T>): Promise<T> {
  const { services, visitor } = admin;
  const { store, settings } = services;
  const afterCommit = await store.db.transaction().execute(async (db) => {
    const locked = [];
    // In one order, so that two admins who act on each other cannot deadlock.
    for (const id of [...new Set([admin.user.id, targetId])].sort())
      locked.push(await lockAccount(db, store.engine, id));
    const login = await findLiveLogin(settings, db, visitor.loginId);
    if (!login) throw notSignedIn();
    if (!admin.hasRole(userOf({ ...login, id: login.accountId }))) throw forbidden();
    if (!isFresh(login, settings.now())) throw proofRequired();
    const target = locked.find((account) => account?.id === targetId);
    if (!target) throw noAccount();
    return changeLockedAccount(services, db, target, { ...NO_VISITOR, request: visitor.request }, change);
  });
  return afterCommit();
}

export const forbidden = (): KeygaitError =>
  new KeygaitError('forbidden', 'This account may not do that.', { details: { problem: 'role' } });

function audit(
  admin: Admin,
  tx: AccountTransaction,
  action: string,
  accountId: string | null,
  details = {},
): Promise<void> {
  const { services, user, visitor } = admin;
  tx.afterCommit(() => services.emit('adminActed', { user, action, accountId }, visitor.request));
  return writeAudit(tx.db, { at: services.settings.now(), admin: user.username, action, accountId, details });
}

/** Null goes back to the `strictness` option. `far` is what the console expects of it, for the audit log. */
export function setSiteStrictness(admin: Admin, to: number | null, far: number | null): Promise<number> {
  return asAdmin(admin, admin.user.id, async (tx) => {
    const { services, db } = tx;
    const from = await siteStrictness(services, db);
    await writeSetting(db, 'threshold', to?.toString());
    const threshold = await siteStrictness(services, db);
    await audit(admin, tx, to === null ? 'thresholdCleared' : 'threshold', null, { from, to: threshold, far });
    return threshold;
  });
}

export function actOn(admin: Admin, id: string, action: ActionName): Promise<void> {
  if (action === 'disable' && id === admin.user.id) {
    throw new KeygaitError('invalid_request', 'That would lock you out. Ask another admin to disable your account.');
  }
  return asAdmin(admin, id, async (tx) => {
    await audit(admin, tx, action, id);
    await ACCOUNT_ACTIONS[action](tx);
  });
}

export function issueResetLink(admin: Admin, id: string): Promise<string> {
  return asAdmin(admin, id, async (tx) => {
    await audit(admin, tx, 'resetLink', id);
    return issueRescueLink(tx);
  });
}

/** Null goes back to the site's. */
export function setOwnStrictness(admin: Admin, id: string, to: number | null): Promise<void> {
  return asAdmin(admin, id, async (tx) => {
    const { account } = tx;
    await audit(admin, tx, to === null ? 'ownThresholdCleared' : 'ownThreshold', id, { from: account.threshold, to });
    account.threshold = to;
  });
}

/** `impostor` does all that the owner's "that was not me" does. A later label cannot undo that. */
export function labelSignIn(admin: Admin, id: string, at: number, label: 'owner' | 'impostor' | null): Promise<void> {
  return asAdmin(admin, id, async (tx) => {
    const attempt = await findSignIn(tx, at);
    await (label === 'impostor' ? evict(tx, attempt) : labelAttempt(tx.db, id, at, label));
    await audit(admin, tx, 'label', id, { signInAt: at, label });
  });
}
