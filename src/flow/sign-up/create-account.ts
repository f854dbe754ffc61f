import { randomUUID } from 'node:crypto';
import { invalidLink } from '../../accounts/mail/links.js';
import { policyFor } from '../../accounts/policy.js';
import type { Services } from '../../accounts/services.js';
import { type AccountTransaction, changeLockedAccount } from '../../accounts/transaction.js';
import { userOf } from '../../accounts/user.js';
import type { Visitor } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import type { Device } from '../../rhythm/index.js';
import { blankAccount, deleteAccount, insertAccount, lockAccount } from '../../store/accounts.js';
import { nameKey } from '../../store/name-key.js';
import type { Account } from '../../store/tables.js';
import { spendToken } from '../../store/tokens.js';
import { reserveEnrolment } from '../sign-in/claim.js';
import { startSecondFactor } from '../sign-in/sign-in.js';
import { withVisitor } from '../steps/pending.js';
import type { Step, StepResult } from '../steps/types.js';

/** A sign-up that has passed every check. */
export interface AcceptedSignUp extends Pick<Account, 'username' | 'email' | 'emailVerified' | 'roles' | 'language'> {
  passwordHash: string;
  /** The form's other fields, for the `register` event. */
  fields: Record<string, unknown>;
  device?: Device | undefined;
  wasFilledIn?: boolean | undefined;
  /** The hashes of the links that it uses up. */
  links: string[];
}

/** An unfinished sign-up that holds the name. `givesWay` is asked again under its lock. */
export interface NameHolder {
  account: Account;
  givesWay(account: Account): boolean;
}

export const nameTaken = (): KeygaitError => new KeygaitError('username_taken', 'That username is taken.');

/** Stores the account, in place of `holder` if there is one, and starts its first sign-in. */
export async function createAccount(
  services: Services,
  visitor: Visitor,
  { fields, device, wasFilledIn, links, ...details }: AcceptedSignUp,
  holder?: NameHolder,
): Promise<StepResult & { account: Account }> {
  const { store, settings } = services;
  const names = { id: randomUUID(), usernameKey: nameKey(details.username) };
  const account = blankAccount({ ...details, ...names, source: 'register', createdAt: settings.now() });
  const policy = await policyFor(services, userOf(account));

  const welcome = async (tx: AccountTransaction): Promise<Step> => {
    if (holder)
      tx.afterCommit(() => services.emit('accountDeleted', { user: userOf(holder.account) }, visitor.request));
    tx.emit('register', { fields });
    if (policy.mode === 'enforce') {
      tx.account.unfinished = 1;
      await reserveEnrolment(tx);
    }
    return startSecondFactor(tx, { policy, passwordHash: details.passwordHash, device, wasFilledIn });
  };
  const afterCommit = await store.db.transaction().execute(async (db) => {
    const locked = holder && (await lockAccount(db, store.engine, holder.account.id));
    if (locked && !holder?.givesWay(locked)) throw nameTaken();
    if (locked) await deleteAccount(db, locked.id);
    for (const hash of links) if (!(await spendToken(db, { hash }))) throw invalidLink();
    if (!(await insertAccount(db, account))) throw nameTaken();
    return changeLockedAccount(services, db, account, visitor, withVisitor(welcome));
  });
  return { ...(await afterCommit()), account };
}
