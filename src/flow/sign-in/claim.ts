import { isLinkLive, issueLink, spendLink } from '../../accounts/mail/links.js';
import { type MailFacts, mailThrottle, sendMail, sendMailOrFail } from '../../accounts/mail/send.js';
import {
  currentBrowserId,
  forgetBrowsers,
  knownBrowsers,
  replaceBrowserToken,
} from '../../accounts/sessions/browsers.js';
import { endOtherSessions, endOwnSession } from '../../accounts/sessions/logins.js';
import { countUse } from '../../accounts/throttles.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { KeygaitError } from '../../errors.js';
import { recoveryCodesLeft } from '../../factors/recovery-codes/index.js';
import { dropRhythm } from '../../factors/rhythm/index.js';
import { findToken, listTokens } from '../../store/tokens.js';
import { unlockAccount } from '../account/new-password.js';

/** From now until it is done, the password alone starts an enrolment in the visitor's browser. */
export async function reserveEnrolment(tx: AccountTransaction): Promise<void> {
  await replaceBrowserToken(tx);
  tx.account.enrolmentBrowserId = currentBrowserId(tx);
}

export const hasReservedEnrolment = (tx: AccountTransaction): boolean =>
  tx.account.enrolmentBrowserId === currentBrowserId(tx);

/**
 * An imported account may have lain unused for years, with its password in some leak. Where mail is set up, only
 * whoever also reads its mail may give it a first factor or its first codes.
 */
export function needsClaim(tx: AccountTransaction): boolean {
  const { source, enrolled, email } = tx.account;
  return Boolean(tx.services.settings.sendMail && email) && source === 'import' && !enrolled && !recoveryCodesLeft(tx);
}

async function claimMail({ services, db, account }: AccountTransaction): Promise<MailFacts | undefined> {
  if (await countUse(services, db, [mailThrottle('claim', account.id)])) return undefined;
  const link = await issueLink(services, db, 'claim', account);
  return { kind: 'claim', to: account.email!, username: account.username, link, language: account.language };
}

/** Mails the link, and refuses the sign-in. */
export async function demandClaim(tx: AccountTransaction): Promise<never> {
  const mail = await claimMail(tx);
  if (mail) tx.beforeReply(() => sendMailOrFail(tx.services, mail));
  tx.commitAndRefuse(
    new KeygaitError('link_required', 'To finish signing in, open the link that has been mailed to you.'),
  );
}

/** Mails the link unless one is still live, and lets the sign-in go on. */
export async function suggestClaim(tx: AccountTransaction): Promise<void> {
  if ((await listTokens(tx.db, 'claim', tx.account.id, tx.now)).length) return;
  const mail = await claimMail(tx);
  if (mail) tx.afterCommit(() => sendMail(tx.services, mail));
}

/**
 * What an admin's link does: it leaves no factor, code, known browser or session. The account stays marked as
 * enrolled, so in any other browser its password alone opens nothing.
 */
export async function startAfresh(tx: AccountTransaction): Promise<void> {
  await dropRhythm(tx);
  // Removed unread, since a damaged value may be why the link was needed.
  await tx.secrets.remove(tx.secrets.names());
  await unlockAccount(tx);
  await forgetBrowsers(tx, await knownBrowsers(tx));
  Object.assign(tx.account, { newEmail: null, trustsSeenCookies: 0 });
  endOwnSession(tx);
  await endOtherSessions(tx);
}

/** Uses the link that the visitor came by, if it is this account's. */
export async function redeemClaim(tx: AccountTransaction): Promise<void> {
  const { claimHash } = tx.visitor;
  const token = claimHash ? await findToken(tx.db, ['claim', 'rescue'], claimHash, tx.now) : undefined;
  if (!token || !isLinkLive(token, tx.account)) return;
  await spendLink(tx, token);
  tx.visitor.claimHash = undefined;
  if (token.kind === 'rescue') await startAfresh(tx);
  else tx.account.emailVerified = 1;
  await reserveEnrolment(tx);
}
