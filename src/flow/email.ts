import { changeCodes, issueMailedCode } from '../accounts/codes.js';
import { findLink, invalidLink, issueLink, spendLink } from '../accounts/links.js';
import { withLogin } from '../accounts/logins.js';
import { canMail, type Letter, sendOrFail } from '../accounts/mail.js';
import type { Services, Visitor } from '../accounts/services.js';
import { count, enforce, isFamiliar, tooManyRequests } from '../accounts/throttles.js';
import { type AccountTransaction, NO_VISITOR, withAccount } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import type { Account } from '../store/tables.js';
import { listTokens, spendToken } from '../store/tokens.js';
import { withPending } from './pending.js';

const noAddress = (message: string): KeygaitError => new KeygaitError('mail_unavailable', message);

export async function confirmation(services: Services, account: Account, to: string): Promise<Letter> {
  return {
    kind: 'confirm',
    to,
    username: account.username,
    link: await issueLink(services, services.store.db, 'confirm', account, to),
  };
}

export async function resendConfirmation(services: Services, visitor: Visitor): Promise<void> {
  const account = await withLogin(services, visitor, async (work) => work.account);
  const to = account.newEmail ?? (account.emailVerified ? null : account.email);
  if (!to || !services.settings.sendMail) throw noAddress('There is no address to confirm.');
  await enforce(services, 'mailsPerAccount', `confirm\n${account.id}`);
  await sendOrFail(services, await confirmation(services, account, to));
}

/** Whatever was sent to the old address stops working. */
export async function replaceAddress(work: AccountTransaction, email: string | null, verified: boolean): Promise<void> {
  const { account } = work;
  if (email !== account.email) {
    for (const token of await listTokens(work.db, 'reset', account.id, work.now)) await spendToken(work.db, token);
    await changeCodes(work, { mailed: undefined });
    work.emit('emailChanged', {});
  }
  Object.assign(account, { email, emailVerified: verified && email ? 1 : 0, newEmail: null });
}

export async function confirmAddress(services: Services, value: string): Promise<void> {
  const token = await findLink(services, ['confirm'], value);
  const confirm = async (work: AccountTransaction): Promise<void> => {
    const { account } = work;
    await spendLink(work, token);
    if (token.data === account.newEmail) await replaceAddress(work, token.data, true);
    else if (token.data === account.email) account.emailVerified = 1;
    else throw invalidLink();
  };
  await withAccount(services, token.accountId!, NO_VISITOR, confirm, invalidLink);
}

/** Mails a code to someone who has given the password, or who is signed in and about to change something. */
export async function mailCode(services: Services, visitor: Visitor): Promise<void> {
  const prepare = async (work: AccountTransaction): Promise<void> => {
    const { id, email, username } = work.account;
    if (!canMail(work)) throw noAddress('This account has no verified address to send a code to.');
    const waitMs = await count(services, work.db, 'mailsPerAccount', `code\n${await isFamiliar(work)}\n${id}`);
    if (waitMs) throw tooManyRequests(waitMs);
    const code = await issueMailedCode(work);
    work.beforeReply(() => sendOrFail(services, { kind: 'code', to: email!, username, code }));
  };
  await (visitor.loginId ? withLogin(services, visitor, prepare) : withPending(services, visitor, ['verify'], prepare));
}
