import { randomUUID } from 'node:crypto';
import { findEmailHolder } from '../../accounts/mail/email-address.js';
import { requireStrongPassword } from '../../accounts/passwords/strength.js';
import type { Services } from '../../accounts/services.js';
import { endOtherSessions } from '../../accounts/sessions/logins.js';
import { type AccountTransaction, changeLockedAccount } from '../../accounts/transaction.js';
import { checkRole, cleanName } from '../../accounts/user.js';
import { NO_VISITOR } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import { type Authenticator, authenticator, parseAuthenticator } from '../../factors/authenticator/index.js';
import { blankAccount, findAccount, insertAccount } from '../../store/accounts.js';
import { nameKey } from '../../store/name-key.js';
import type { Account } from '../../store/tables.js';
import { nameTaken } from './create-account.js';
import { voidEarlierProofs } from './enrolment.js';

export interface NewAccount {
  /** Left out under `signInWith: 'email'`, where the email is the name. */
  username?: string | undefined;
  /** It must pass the meter, as at a sign-up. */
  password: string;
  /** Default: a new UUID. */
  id?: string | number | undefined;
  email?: string | null | undefined;
  /** Only a verified email is sent resets, codes and notices. Default: false. */
  emailVerified?: boolean | undefined;
  roles?: string[] | undefined;
  /** The language of the account's mail, such as `de`, until its owner signs in with another. Default: the site's. */
  language?: string | undefined;
  /** In base 32, or an `otpauth://` URI. Without one, whoever first gives the password enrols a second factor. */
  authenticatorSecret?: string | undefined;
  /** For the `register` event. */
  fields?: Record<string, unknown> | undefined;
}

/** Stands for the first enrolment, so whatever the password alone has started must end. */
export async function bringAuthenticator(tx: AccountTransaction, brought: Authenticator): Promise<void> {
  await authenticator.enrolment.store(tx, brought);
  Object.assign(tx.account, { enrolled: 1, unfinished: 0, enrolmentBrowserId: null });
  await endOtherSessions(tx);
  await voidEarlierProofs(tx);
  tx.emit('factorAdded', { factor: authenticator.name });
}

async function nameFor({ settings, store }: Services, { username, email }: NewAccount): Promise<string> {
  if (settings.signInWith === 'username') return cleanName(username ?? '');
  if (!email || username !== undefined)
    throw new KeygaitError('invalid_request', "Under signInWith: 'email', give an email and no username.");
  if (await findEmailHolder(store.reader, email)) throw nameTaken();
  return cleanName(email);
}

/** An account that the app makes in code. It needs no invitation, asks no `beforeRegister` and sends no mail. */
export async function addAccount(services: Services, given: NewAccount): Promise<Account> {
  const { password, email = null, roles = [], authenticatorSecret, fields = {} } = given;
  const username = await nameFor(services, given);
  const brought = authenticatorSecret === undefined ? undefined : parseAuthenticator(authenticatorSecret);
  await requireStrongPassword(services, password, { username, email });
  const account = blankAccount({
    id: String(given.id ?? randomUUID()),
    username,
    usernameKey: nameKey(username),
    email,
    emailVerified: email && given.emailVerified ? 1 : 0,
    roles: JSON.stringify([...new Set(roles.map(checkRole))]),
    passwordHash: await services.hashing.run((slot) => slot.hash(password)),
    language: given.language ?? null,
    source: 'register',
    createdAt: services.settings.now(),
  });

  const afterCommit = await services.store.db.transaction().execute(async (db) => {
    if (!(await insertAccount(db, account))) {
      const idTaken = new KeygaitError('invalid_request', `The id ${JSON.stringify(account.id)} is taken.`);
      throw (await findAccount(db, account.id)) ? idTaken : nameTaken();
    }
    return changeLockedAccount(services, db, account, NO_VISITOR, async (tx) => {
      tx.emit('register', { fields });
      if (brought) await bringAuthenticator(tx, brought);
      return tx.account;
    });
  });
  return afterCommit();
}
