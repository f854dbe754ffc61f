import { findLink, invalidLink, issueLink, spendLink } from '../accounts/links.js';
import { withLogin } from '../accounts/logins.js';
import {
  type MailFacts,
  mailThrottle,
  nameForUnconfirmed,
  recipientThrottle,
  sendMail,
  sendMailOrFail,
} from '../accounts/mail.js';
import type { Services } from '../accounts/services.js';
import { countUse, enforceLimit } from '../accounts/throttles.js';
import { type AccountTransaction, withAccount } from '../accounts/transaction.js';
import { NO_VISITOR, type Visitor } from '../accounts/visitor.js';
import { KeygaitError } from '../errors.js';
import type { Account } from '../store/tables.js';
import { listTokens, spendToken } from '../store/tokens.js';

async function confirmationMail(services: Services, account: Account, to: string): Promise<MailFacts> {
  const link = await issueLink(services, services.store.db, 'confirm', account, to);
  return { kind: 'confirm', to, username: nameForUnconfirmed(account.username, to), link };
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
    throw new KeygaitError('mail_unavailable', 'There is no email address to confirm.');
  await enforceLimit(services, mailThrottle('confirm', account.id));
  await enforceLimit(services, recipientThrottle(to));
  await sendMailOrFail(services, await confirmationMail(services, account, to));
}

/** Whatever was sent to the old email stops working. */
export async function replaceEmail(tx: AccountTransaction, email: string | null, isVerified: boolean): Promise<void> {
  const { account } = tx;
  if (email !== account.email) {
    for (const token of await listTokens(tx.db, 'reset', account.id, tx.now)) await spendToken(tx.db, token);
    tx.emit('emailChanged', {});
  }
  Object.assign(account, { email, emailVerified: isVerified && email ? 1 : 0, newEmail: null });
}

export async function confirmEmail(services: Services, value: string): Promise<void> {
  const token = await findLink(services, ['confirm'], value);
  const confirm = async (tx: AccountTransaction): Promise<void> => {
    const { account } = tx;
    await spendLink(tx, token);
    if (token.data === account.newEmail) await replaceEmail(tx, token.data, true);
    else if (token.data === account.email) account.emailVerified = 1;
    else throw invalidLink();
  };
  await withAccount(services, token.accountId!, NO_VISITOR, confirm, invalidLink);
}
