import { issueLink } from '../accounts/mail/links.js';
import type { Services } from '../accounts/services.js';
import { endOtherSessions } from '../accounts/sessions/logins.js';
import { type AccountTransaction, withAccount } from '../accounts/transaction.js';
import { checkRole, type User, userOf } from '../accounts/user.js';
import { NO_VISITOR } from '../accounts/visitor.js';
import { KeygaitError } from '../errors.js';
import { dropRhythm } from '../factors/rhythm/index.js';
import { removeAccount } from '../flow/account/changes.js';
import { unlockAccount } from '../flow/account/new-password.js';
import { addAccount, type NewAccount } from '../flow/sign-up/add-account.js';
import { type Invitation, invite } from '../flow/sign-up/sign-up.js';
import { findAccount, findAccountByName, listAccounts } from '../store/accounts.js';
import type { Account } from '../store/tables.js';

export interface AccountSummary extends User {
  disabled: boolean;
  /** Has had a second factor. */
  enrolled: boolean;
  createdAt: number;
}

/** A username, or `{ id }`. The users of an app that checks passwords itself are found by id. */
export type Who = string | { id: string | number };

/**
 * Users from code. A method that names an account that does not exist rejects with `not_found`, but for `find`.
 *
 * @example
 * console.log(await auth.accounts.invite({ roles: ['admin'] }));
 * await auth.accounts.grant('ada', 'editor');
 */
export interface Accounts {
  /** Rejects with `username_taken`, `weak_password` or `invalid_request`. */
  create(account: NewAccount): Promise<AccountSummary>;
  find(who: Who): Promise<AccountSummary | undefined>;
  /** Every account, by name, read a page at a time. */
  list(): AsyncGenerator<AccountSummary>;
  /** Gives a link that registers one account, for 7 days. */
  invite(invitation?: Invitation): Promise<string>;
  grant(who: Who, role: string): Promise<void>;
  revoke(who: Who, role: string): Promise<void>;
  /** Also ends the account's sessions. */
  disable(who: Who): Promise<void>;
  enable(who: Who): Promise<void>;
  /** Gives back every rhythm try, and lifts the delays for wrong codes and the limits on wrong passwords. */
  unlock(who: Who): Promise<void>;
  endSessions(who: Who): Promise<void>;
  /** Removes the templates. The owner signs in by code, and enrols again. */
  reenrol(who: Who): Promise<void>;
  /** Gives a link for someone who has lost everything, for a day. Whoever holds it can take the account. */
  reset(who: Who): Promise<string>;
  delete(who: Who): Promise<void>;
}

const PAGE = 1000;

export function summarise(account: Account): AccountSummary {
  const { disabled, enrolled, createdAt } = account;
  return { ...userOf(account), disabled: !!disabled, enrolled: !!enrolled, createdAt };
}

/** What both `auth.accounts` and the console can do to an account. */
export const ACCOUNT_ACTIONS = {
  async reenrol(tx: AccountTransaction): Promise<void> {
    await dropRhythm(tx);
    await endOtherSessions(tx);
  },
  unlock: unlockAccount,
  disable(tx: AccountTransaction): Promise<void> {
    tx.account.disabled = 1;
    return endOtherSessions(tx);
  },
  async enable({ account }: AccountTransaction): Promise<void> {
    account.disabled = 0;
  },
  endSessions: endOtherSessions,
};

export const issueRescueLink = ({ services, db, account }: AccountTransaction): Promise<string> =>
  issueLink(services, db, 'rescue', account);

/** A name is never tried as an id: someone could register another's id as their name. */
export function lookUp({ store }: Services, who: Who): Promise<Account | undefined> {
  return typeof who === 'string' ? findAccountByName(store.reader, who) : findAccount(store.reader, String(who.id));
}

export function createAccounts(started: () => Promise<Services>): Accounts {
  async function change<T>(who: Who, apply: (tx: AccountTransaction) => Promise<T>): Promise<T> {
    const services = await started();
    const account = await lookUp(services, who);
    if (!account) throw new KeygaitError('not_found', `There is no account ${JSON.stringify(who)}.`);
    return withAccount(services, account.id, NO_VISITOR, apply);
  }
  const changeRoles = (who: Who, edit: (roles: string[]) => string[]): Promise<void> =>
    change(who, async ({ account }) => {
      account.roles = JSON.stringify([...new Set(edit(userOf(account).roles))]);
    });

  return {
    create: async (given) => summarise(await addAccount(await started(), given)),
    async find(who) {
      const account = await lookUp(await started(), who);
      return account && summarise(account);
    },
    async *list() {
      const { reader } = (await started()).store;
      let page = await listAccounts(reader, '', PAGE);
      while (page.length) {
        yield* page.map(summarise);
        page = await listAccounts(reader, page.at(-1)!.usernameKey, PAGE);
      }
    },
    invite: async (invitation = {}) =>
      invite(await started(), { ...invitation, roles: invitation.roles?.map(checkRole) }),
    grant: (who, role) => changeRoles(who, (roles) => [...roles, checkRole(role)]),
    revoke: (who, role) => changeRoles(who, (roles) => roles.filter((held) => held !== role)),
    disable: (who) => change(who, ACCOUNT_ACTIONS.disable),
    enable: (who) => change(who, ACCOUNT_ACTIONS.enable),
    unlock: (who) => change(who, ACCOUNT_ACTIONS.unlock),
    endSessions: (who) => change(who, ACCOUNT_ACTIONS.endSessions),
    reenrol: (who) => change(who, ACCOUNT_ACTIONS.reenrol),
    reset: (who) => change(who, issueRescueLink),
    delete: (who) => change(who, removeAccount),
  };
}
