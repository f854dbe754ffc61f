import { setTimeout as sleep } from 'node:timers/promises';
import { KeygaitError } from '../../errors.js';
import type { Services } from '../services.js';
import type { Mail, MailKind } from '../settings.js';
import { countUse, type Throttle } from '../throttles.js';
import type { AccountTransaction } from '../transaction.js';

/** A mail before it is worded. `language` is its reader's, if that is known. */
export type MailFacts = Omit<Mail, 'subject' | 'text' | 'language'> & { language: string | null | undefined };

const SEND_TIMEOUT_MS = 10_000;

export const canMail = ({ services, account }: AccountTransaction): boolean =>
  Boolean(services.settings.sendMail && account.emailVerified);

/** Each kind of mail has its own allowance. `from` sets apart the requests that a stranger must not use up. */
export function mailThrottle(kind: MailKind, accountId: string, from = ''): Throttle {
  return { limit: 'mailsPerAccount', subject: `${kind}\n${from}\n${accountId}`, accountId };
}

/** For mail to an unconfirmed email, which any number of accounts can name. `pat+1@` and `p.at@` may be `pat@`. */
export function recipientThrottle(email: string): Throttle {
  const mailbox = email.toLowerCase().replace(/\+[^@]*|\.(?=.*@)/g, '');
  return { limit: 'mailsPerAccount', subject: `to\n${mailbox}` };
}

/** Anyone can have mail sent to an unconfirmed email, so a name that could carry a message or a link is left out. */
export const nameForUnconfirmed = (username: string, email: string): string =>
  /^[\p{L}\p{N}_-]{1,24}$/u.test(username) ? username : email;

/** Never throws: a failure is reported to the operator, and the caller tells the user. */
export async function sendMail({ settings, emit }: Services, mail: MailFacts): Promise<'sent' | 'failed'> {
  const finished = new AbortController();
  try {
    const { language, text: write } = settings.wordingIn(mail.language);
    // No shipped subject holds anything that a user wrote.
    const [subject, text] = [write(`mail.${mail.kind}.subject`, mail), write(`mail.${mail.kind}.text`, mail)];
    await Promise.race([
      settings.sendMail!({ ...mail, language, subject, text }),
      sleep(SEND_TIMEOUT_MS, undefined, { signal: finished.signal }).then(() => {
        throw new Error('sendMail did not finish in 10 seconds');
      }),
    ]);
    emit('mailSent', { kind: mail.kind });
    return 'sent';
  } catch (cause) {
    emit('error', new KeygaitError('mail_failed', `A "${mail.kind}" mail could not be sent.`, { cause }));
    return 'failed';
  } finally {
    finished.abort();
  }
}

/** For a request whose whole point is the mail. */
export async function sendMailOrFail(services: Services, mail: MailFacts): Promise<void> {
  if ((await sendMail(services, mail)) === 'sent') return;
  throw new KeygaitError('mail_failed', 'The mail could not be sent. Nothing is lost: try again in a moment.');
}

/** Tells the owner, at the email that is verified now, once the transaction is stored. */
export function notifyOwner(tx: AccountTransaction, kind: MailKind): void {
  if (!canMail(tx)) return;
  const { services } = tx;
  const { id, username, email, language } = tx.account;
  tx.afterCommit(async () => {
    if (await countUse(services, services.store.db, [mailThrottle(kind, id)])) return;
    await sendMail(services, { kind, to: email!, username, language, link: services.settings.linkTo('/account') });
  });
}
