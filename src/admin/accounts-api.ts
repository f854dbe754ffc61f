import { dropRhythm, restoreTries } from '../accounts/factors.js';
import { issueLink } from '../accounts/links.js';
import { raiseEpoch } from '../accounts/logins.js';
import { nameKey, userOf } from '../accounts/names.js';
import type { Services } from '../accounts/services.js';
import { keyOf } from '../accounts/throttles.js';
import { type AccountTransaction, NO_VISITOR, withAccount } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import { removeAccount } from '../flow/changes.js';
import { type Invitation, invite } from '../flow/sign-up.js';
import type { User } from '../flow/steps.js';
import { findAccount, listAccounts } from '../store/accounts.js';
import type { Account } from '../store/tables.js';
import { clearCount } from '../store/throttles.js';

export interface AccountSummary extends User {
  emailVerified: boolean;
  disabled: boolean;
  /** Has had a template or an authenticator. */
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
  /** Gives back the rhythm tries and the code tries, and lifts the account's limit on wrong passwords. */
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
  const { emailVerified, disabled, enrolled, createdAt } = account;
  return { ...userOf(account), emailVerified: !!emailVerified, disabled: !!disabled, enrolled: !!enrolled, createdAt };
}

export function checkRole(role: string): string {
  if (typeof role === 'string' && /^[\w.:-]{1,64}$/.test(role)) return role;
  throw new KeygaitError('invalid_request', 'A role is 1 to 64 letters, digits or any of . : _ -');
}

/** A name is never tried as an id: someone could register another's id as their name. */
function lookUp({ store }: Services, who: Who): Promise<Account | undefined> {
  return typeof who === 'string'
    ? findAccount(store.reader, 'usernameKey', nameKey(who))
    : findAccount(store.reader, 'id', String(who.id));
}

export function createAccounts(started: () => Promise<Services>): Accounts {
  async function change<T>(who: Who, apply: (work: AccountTransaction) => Promise<T>): Promise<T> {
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
    async find(who) {
      const account = await lookUp(await started(), who);
      return account && summarise(account);
    },
    async *list() {
      const { reader } = (await started()).store;
      for (
        let page = await listAccounts(reader, '', PAGE);
        page.length;
        page = await listAccounts(reader, page.at(-1)!.usernameKey, PAGE)
      ) {
        yield* page.map(summarise);
      }
    },
    invite: async (invitation = {}) =>
      invite(await started(), { ...invitation, roles: invitation.roles?.map(checkRole) }),
    grant: (who, role) => changeRoles(who, (roles) => [...roles, checkRole(role)]),
    revoke: (who, role) => changeRoles(who, (roles) => roles.filter((held) => held !== role)),
    disable: (who) =>
      change(who, (work) => {
        work.account.disabled = 1;
        return raiseEpoch(work);
      }),
    enable: (who) =>
      change(who, async ({ account }) => {
        account.disabled = 0;
      }),
    unlock: (who) =>
      change(who, async (work) => {
        await restoreTries(work);
        await clearCount(work.db, keyOf(work.services, 'failuresPerAccount', work.account.usernameKey));
      }),
    endSessions: (who) => change(who, raiseEpoch),
    reenrol: (who) =>
      change(who, async (work) => {
        await dropRhythm(work);
        await raiseEpoch(work);
      }),
    reset: (who) => change(who, ({ services, db, account }) => issueLink(services, db, 'rescue', account)),
    delete: (who) => change(who, removeAccount),
  };
}
