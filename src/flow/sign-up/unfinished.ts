import type { Services } from '../../accounts/services.js';
import { browserIdFor } from '../../accounts/sessions/browser-tokens.js';
import { type User, userOf } from '../../accounts/user.js';
import type { Visitor } from '../../accounts/visitor.js';
import { findAccount, findAccountByName } from '../../store/accounts.js';
import { findPending } from '../../store/pending.js';
import type { Account } from '../../store/tables.js';

/** Whether this browser began the sign-up and has not finished it, as after a typo in the password. */
export function isOwnUnfinished(account: Account, { browserToken }: Visitor): boolean {
  const isUnfinished = account.unfinished === 1 && !account.disabled;
  return (
    isUnfinished && browserToken !== undefined && account.enrolmentBrowserId === browserIdFor(account.id, browserToken)
  );
}

/** The sign-up that this browser may make again: the one of this name, or else the one that it is enrolling. */
export async function findOwnUnfinished(
  { store, settings }: Services,
  visitor: Visitor,
  username: string | undefined,
): Promise<User | undefined> {
  const pending = visitor.pendingId ? await findPending(store.reader, visitor.pendingId, settings.now()) : undefined;
  const account = username
    ? await findAccountByName(store.reader, username)
    : pending && (await findAccount(store.reader, pending.accountId));
  return account && isOwnUnfinished(account, visitor) ? userOf(account) : undefined;
}
