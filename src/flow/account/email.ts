import { findEmailHolder } from '../../accounts/mail/email-address.js';
import { invalidLink, issueLink, spendLink } from '../../accounts/mail/links.js';
import {
  type MailFacts,
  mailThrottle,
  nameForUnconfirmed,
  recipientThrottle,
  sendMail,
  sendMailOrFail,
} from '../../accounts/mail/send.js';
import type { Services } from '../../accounts/services.js';
import { withLogin } from '../../accounts/sessions/logins.js';
import { countUse, enforceLimit } from '../../accounts/throttles.js';
import { type AccountTransaction, withAccount } from '../../accounts/transaction.js';
import { NO_VISITOR, type Visitor } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import { findAccountByName } from '../../store/accounts.js';
import { nameKey } from '../../store/name-key.js';
import type { Account, Db, Token } from '../../store/tables.js';
import { listTokens, spendToken } from '../../store/tokens.js';

/** Where people sign in by email, each belongs to one account. The app's own users are the app's to keep apart. */
async function otherHolder(
  { settings }: Services,
  db: Db,
  account: Account,
  email: string,
): Promise<Account | undefined> {
  if (settings.signInWith !== 'email' || account.source === 'app') return undefined;
  const holders = [await findAccountByName(db, email), await findEmailHolder(db, email)];
  return holders.find((holder) => holder && holder.id !== account.id);
}

/** That an email is taken is told only to whoever reads its mail. */
async function confirmationMail(services: Services, account: Account, to: string): Promise<MailFacts> {
  const link = await issueLink(services, services.store.db, 'confirm', account, to);
  const holder = await otherHolder(services, services.store.reader, account, to);
  if (holder) {
    const forgot = services.settings.linkTo('/forgot');
    return { kind: 'already_registered', to, username: to, link: forgot, language: holder.language };
  }
  return { kind: 'confirm', to, username: nameForUnconfirmed(account.username, to), link, language: account.language };
}

/** For a request that goes through whether or not the mail does. */
export async function mailConfirmation(services: Services, account: Account, to: string): Promise<'sent' | 'failed'> {
  if (await countUse(services, services.store.db, [recipientThrottle(to)])) return 'failed';
  return sendMail(services, await confirmationMail(services, account, to));
}

export async function resendConfirmation(services: Services, visitor: Visitor): Promise<void> {
  const account = await withLogin(services, visitor, async (tx) => tx.account);
  const to = account.newEmail ?? (account.emailVerified ? null : account.email);
  if (!to || !services.settings.sendMail)
    throw new KeygaitError('mail_unavailable', 'There is no email address to confirm.', {
      details: { problem: 'nothing_to_confirm' },
    });
  await enforceLimit(services, mailThrottle('confirm', account.id));
  await enforceLimit(services, recipientThrottle(to));
  await sendMailOrFail(services, await confirmationMail(services, account, to));
}

/** Whatever was sent to the old email stops working. An email that is taken leaves the account with none. */
export async function replaceEmail(tx: AccountTransaction, wanted: string | null, isVerified: boolean): Promise<void> {
  const { services, account } = tx;
  const email = wanted && !(await otherHolder(services, tx.db, account, wanted)) ? wanted : null;
  if (email && services.settings.signInWith === 'email' && account.source !== 'app') {
    Object.assign(account, { username: email, usernameKey: nameKey(email) });
  }
  if (email !== account.email) {
    for (const token of await listTokens(tx.db, 'reset', account.id, tx.now)) await spendToken(tx.db, token);
    tx.emit('emailChanged', {});
  }
  Object.assign(account, { email, emailVerified: isVerified && email ? 1 : 0, newEmail: null });
}

/** Gives up an email that waits for its link, which then opens nothing. */
export function cancelNewEmail(services: Services, visitor: Visitor): Promise<void> {
  return withLogin(services, visitor, async ({ account }) => {
    account.newEmail = null;
  });
}

export async function confirmEmail(services: Services, token: Token): Promise<void> {
  const confirm = async (tx: AccountTransaction): Promise<void> => {
    const { account } = tx;
    await spendLink(tx, token);
    if (await otherHolder(services, tx.db, account, token.data)) throw invalidLink();
    if (token.data === account.newEmail) await replaceEmail(tx, token.data, true);
    else if (token.data === account.email) account.emailVerified = 1;
    else throw invalidLink();
  };
  await withAccount(services, token.accountId!, NO_VISITOR, confirm, invalidLink);
}
