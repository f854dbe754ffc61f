import { loginDelete, loginInsert } from '../../store/logins.js';
import { deleteAllPending, pendingDelete } from '../../store/pending.js';
import type { Login } from '../../store/tables.js';
import { randomId } from '../../store/tokens.js';
import type { Services } from '../services.js';
import { type AccountTransaction, withAccount } from '../transaction.js';
import type { Visitor } from '../visitor.js';
import { currentBrowserId, stopRemembering } from './browsers.js';
import { identify, isFresh, notSignedIn } from './identity.js';

/** What a login keeps when it is given a new id. */
export type LoginFacts = Pick<Login, 'at' | 'provedAt' | 'passwordChecked'>;

/** A transaction on the visitor's own account, refused if their login ended while they waited for the lock. */
export async function withLogin<T>(
  services: Services,
  visitor: Visitor,
  change: (tx: AccountTransaction, login: LoginFacts) => Promise<T>,
): Promise<T> {
  const identity = await identify(services, visitor.loginId);
  if (!identity) throw notSignedIn();
  const ifStillSignedIn = async (tx: AccountTransaction): Promise<T> => {
    if (!tx.login) throw notSignedIn();
    return change(tx, tx.login);
  };
  return withAccount(services, identity.user.id, visitor, ifStillSignedIn, notSignedIn);
}

/** Whether the session rests on more than a rhythm match in a new browser. */
export const isTrustedSession = (tx: AccountTransaction): boolean =>
  tx.browser !== undefined || isFresh(tx.login, tx.now);

/** Whether the session's cookie has turned up in a new browser other than the one that it was given to. */
export const isCopiedSession = (tx: AccountTransaction): boolean =>
  tx.browser === undefined && tx.login?.browserId !== currentBrowserId(tx);

/** Signs the visitor in, in place of any login that they had. A copy of their old cookie does not come along. */
export function startLogin(tx: AccountTransaction, { at, provedAt, passwordChecked }: LoginFacts): void {
  const { db, writes, account, visitor } = tx;
  if (visitor.loginId) writes.add(visitor.loginId, loginDelete(db, visitor.loginId));
  visitor.loginId = randomId();
  tx.login = {
    accountId: account.id,
    credentialVersion: account.credentialVersion,
    at,
    seenAt: tx.now,
    provedAt,
    passwordChecked,
    browserId: currentBrowserId(tx),
  };
  writes.add(visitor.loginId, loginInsert(db, { id: visitor.loginId, ...tx.login }));
}

/** Ends any login and any unfinished step that this browser had. */
export function endOwnSession(tx: Pick<AccountTransaction, 'db' | 'writes' | 'visitor' | 'login'>): void {
  const { db, writes, visitor } = tx;
  if (visitor.loginId) writes.add(visitor.loginId, loginDelete(db, visitor.loginId));
  if (visitor.pendingId) writes.add(visitor.pendingId, pendingDelete(db, visitor.pendingId));
  visitor.loginId = undefined;
  visitor.pendingId = undefined;
  tx.login = undefined;
}

/** Voids the account's links and unfinished steps. Every other browser is signed out, and no longer remembered. */
export async function endOtherSessions(tx: AccountTransaction): Promise<void> {
  tx.account.credentialVersion += 1;
  await deleteAllPending(tx.db, tx.account.id);
  tx.visitor.pendingId = undefined;
  await stopRemembering(tx, { keepOwn: true });
  if (tx.login) startLogin(tx, tx.login);
}
