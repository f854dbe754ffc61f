import { KeygaitError } from '../errors.js';
import type { Account } from '../store/tables.js';
import { listTokens, spendToken } from '../store/tokens.js';
import { changeCodes, issueMailedCode } from './codes.js';
import type { Core, Visitor } from './core.js';
import { findLink, invalidLink, issueLink, spendLink } from './links.js';
import { withLogin } from './logins.js';
import { canMail, type Letter, sendOrFail } from './mail.js';
import { withPending } from './pending.js';
import { count, enforce, isFamiliar, tooManyRequests } from './throttles.js';
import { NOBODY, type Work, withAccount } from './work.js';

const noAddress = (message: string): KeygaitError => new KeygaitError('mail_unavailable', message);

export async function confirmation(core: Core, account: Account, to: string): Promise<Letter> {
  return {
    kind: 'confirm',
    to,
    username: account.username,
    link: await issueLink(core, core.store.db, 'confirm', account, to),
  };
}

export async function resendConfirmation(core: Core, visitor: Visitor): Promise<void> {
  const account = await withLogin(core, visitor, async (work) => work.account);
  const to = account.newEmail ?? (account.emailVerified ? null : account.email);
  if (!to || !core.settings.sendMail) throw noAddress('There is no address to confirm.');
  await enforce(core, 'mailsPerAccount', `confirm\n${account.id}`);
  await sendOrFail(core, await confirmation(core, account, to));
}

/** Whatever was sent to the old address stops working. */
export async function replaceAddress(work: Work, email: string | null, verified: boolean): Promise<void> {
  const { account } = work;
  if (email !== account.email) {
    for (const token of await listTokens(work.db, 'reset', account.id, work.now)) await spendToken(work.db, token);
    await changeCodes(work, { mailed: undefined });
    work.emit('emailChanged', {});
  }
  Object.assign(account, { email, emailVerified: verified && email ? 1 : 0, newEmail: null });
}

export async function confirmAddress(core: Core, value: string): Promise<void> {
  const token = await findLink(core, ['confirm'], value);
  const confirm = async (work: Work): Promise<void> => {
    const { account } = work;
    await spendLink(work, token);
    if (token.data === account.newEmail) await replaceAddress(work, token.data, true);
    else if (token.data === account.email) account.emailVerified = 1;
    else throw invalidLink();
  };
  await withAccount(core, token.accountId!, NOBODY, confirm, invalidLink);
}

/** Mails a code to someone who has given the password, or who is signed in and about to change something. */
export async function mailCode(core: Core, visitor: Visitor): Promise<void> {
  const prepare = async (work: Work): Promise<void> => {
    const { id, email, username } = work.account;
    if (!canMail(work)) throw noAddress('This account has no verified address to send a code to.');
    const waitMs = await count(core, work.db, 'mailsPerAccount', `code\n${await isFamiliar(work)}\n${id}`);
    if (waitMs) throw tooManyRequests(waitMs);
    const code = await issueMailedCode(work);
    work.beforeReply(() => sendOrFail(core, { kind: 'code', to: email!, username, code }));
  };
  await (visitor.loginId ? withLogin(core, visitor, prepare) : withPending(core, visitor, ['verify'], prepare));
}
