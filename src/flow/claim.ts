import { recoveryCodesLeft } from '../accounts/codes.js';
import { wipeFactors } from '../accounts/factors.js';
import { isLive, issueLink, spendLink } from '../accounts/links.js';
import { type Letter, send, sendOrFail } from '../accounts/mail.js';
import { count } from '../accounts/throttles.js';
import type { AccountTransaction } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import { findToken, listTokens } from '../store/tokens.js';

/**
 * An imported account may have lain unused for years, with its password in some leak. Where mail is set up, only
 * whoever also reads its mail may give it a first factor or its first codes.
 */
export function needsClaim(work: AccountTransaction): boolean {
  const { source, enrolled, email } = work.account;
  return (
    Boolean(work.services.settings.sendMail && email) && source === 'import' && !enrolled && !recoveryCodesLeft(work)
  );
}

async function claimMail({ services, db, account }: AccountTransaction): Promise<Letter | undefined> {
  if (await count(services, db, 'mailsPerAccount', `claim\n${account.id}`)) return undefined;
  return {
    kind: 'claim',
    to: account.email!,
    username: account.username,
    link: await issueLink(services, db, 'claim', account),
  };
}

/** Mails the link, and refuses the sign-in. */
export async function demandClaim(work: AccountTransaction): Promise<never> {
  const mail = await claimMail(work);
  if (mail) work.beforeReply(() => sendOrFail(work.services, mail));
  work.refuse(new KeygaitError('link_required', 'To finish signing in, open the link that has been mailed to you.'));
}

/** Mails the link unless one is still live, and lets the sign-in go on. */
export async function suggestClaim(work: AccountTransaction): Promise<void> {
  if ((await listTokens(work.db, 'claim', work.account.id, work.now)).length) return;
  const mail = await claimMail(work);
  if (mail) work.after(() => send(work.services, mail));
}

/** Uses the link that the visitor came by, if it is this account's. An admin's link starts the account afresh. */
export async function redeemClaim(work: AccountTransaction): Promise<boolean> {
  const { claimHash } = work.visitor;
  const token = claimHash ? await findToken(work.db, ['claim', 'rescue'], claimHash, work.now) : undefined;
  if (!token || !isLive(token, work.account)) return false;
  await spendLink(work, token);
  work.visitor.claimHash = undefined;
  if (token.kind === 'rescue') await wipeFactors(work);
  else work.account.emailVerified = 1;
  return true;
}
