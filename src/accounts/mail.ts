import { setTimeout as sleep } from 'node:timers/promises';
import { KeygaitError } from '../errors.js';
import type { Services } from './services.js';
import { count } from './throttles.js';
import type { AccountTransaction } from './transaction.js';

const NOT_YOU = 'If that was not you, sign in, change your password and check your recent sign-ins:\n{link}';

/** A subject and a text for each kind. No subject holds anything that a user wrote. */
const MAILS = {
  confirm: [
    'Confirm your address for {site}',
    'To use this address for the account {username} at {site}, open this link within a day:\n{link}\n\nIf that is not your account, ignore this mail.',
  ],
  invite: ['You are invited to {site}', 'To create your account at {site}, open this link within 7 days:\n{link}'],
  claim: [
    'Finish signing in to {site}',
    'The account {username} at {site} now needs a second factor. To set one up, open this link within a day and sign in again:\n{link}\n\nIf you did not just sign in, someone else knows your password: open the link, sign in and change it.',
  ],
  reset: [
    'Reset your password for {site}',
    'To choose a new password for {username}, open this link within 30 minutes. You will also need your authenticator app or a recovery code.\n{link}\n\nIf you did not ask for this, ignore this mail. Nothing has changed.',
  ],
  code: [
    'Your code for {site}',
    'The code for {username} is {code}. It works once, for 10 minutes. Give it to nobody.\n\nIf you did not ask for it, someone else knows your password: change it.',
  ],
  failed_tries: [
    'Someone gave your password for {site}',
    `Someone gave the right password for {username}, but did not type the way you do.\n\n${NOT_YOU}`,
  ],
  factor_added: ['A second factor was added at {site}', `A second factor was added to {username}.\n\n${NOT_YOU}`],
  factor_removed: [
    'A second factor was removed at {site}',
    `A second factor was removed from {username}.\n\n${NOT_YOU}`,
  ],
  password_changed: [
    'Your password for {site} was changed',
    "The password of {username} was changed.\n\nIf that was not you, tell the site's administrators at once.",
  ],
  email_changed: [
    'Your address at {site} is being changed',
    `Someone asked to move the account {username} to another mail address.\n\n${NOT_YOU}`,
  ],
} satisfies Record<string, [subject: string, text: string]>;

export type MailKind = keyof typeof MAILS;

/** Plain text, ready to send. The other fields are for an app that writes its own. */
export interface Mail {
  to: string;
  subject: string;
  text: string;
  kind: MailKind;
  username?: string;
  link?: string;
  code?: string;
}

/** A mail before it is worded. */
export type Letter = Omit<Mail, 'subject' | 'text'>;

export type SendMail = (mail: Mail) => unknown;

const SEND_TIMEOUT_MS = 10_000;

/** Fills each `{name}` once, so that braces in a value stay text. */
export function fill(message: string, values: Record<string, unknown>): string {
  return message.replace(/\{(\w+)\}/g, (whole, name: string) =>
    Object.hasOwn(values, name) ? String(values[name]) : whole,
  );
}

export const canMail = ({ services, account }: AccountTransaction): boolean =>
  Boolean(services.settings.sendMail && account.emailVerified);

/** Never throws: a failure is reported to the operator, and the caller tells the user. */
export async function send({ settings, emit }: Services, mail: Letter): Promise<'sent' | 'failed'> {
  const finished = new AbortController();
  try {
    const [subject, text] = MAILS[mail.kind];
    const write = (part: string, standard: string): string =>
      fill(settings.wording(`mail.${mail.kind}.${part}`) ?? standard, { ...mail, site: settings.siteName });
    await Promise.race([
      settings.sendMail!({ ...mail, subject: write('subject', subject), text: write('text', text) }),
      sleep(SEND_TIMEOUT_MS, undefined, { signal: finished.signal }).then(() => {
        throw new Error('sendMail did not finish in 10 seconds');
      }),
    ]);
    return 'sent';
  } catch (cause) {
    emit('error', new KeygaitError('mail_failed', `A "${mail.kind}" mail could not be sent.`, { cause }));
    return 'failed';
  } finally {
    finished.abort();
  }
}

/** For a request whose whole point is the mail. */
export async function sendOrFail(services: Services, mail: Letter): Promise<void> {
  if ((await send(services, mail)) === 'sent') return;
  throw new KeygaitError('mail_failed', 'The mail could not be sent. Nothing is lost: try again in a moment.');
}

/** Tells the owner, at the address verified now, once the work is stored. Each kind has its own allowance. */
export function notify(work: AccountTransaction, kind: MailKind): void {
  if (!canMail(work)) return;
  const { services } = work;
  const { id, username, email } = work.account;
  work.after(async () => {
    if (await count(services, services.store.db, 'mailsPerAccount', `${kind}\n${id}`)) return;
    await send(services, { kind, to: email!, username, link: services.settings.linkTo('/account') });
  });
}
