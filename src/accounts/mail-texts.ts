import type { MailKind } from './settings.js';

const IF_NOT_YOU = 'If that was not you, sign in and report it under "Recent sign-ins":\n{link}';

/** A subject and a text for each kind. No subject holds anything that a user wrote. */
export const MAIL_TEXTS: Record<MailKind, [subject: string, text: string]> = {
  confirm: [
    'Confirm your email address for {site}',
    'To use this email address for the account {username} at {site}, open this link within a day:\n{link}\n\nIf you did not ask for this, ignore this mail.',
  ],
  already_registered: [
    'You already have an account at {site}',
    'Someone gave this email address for an account at {site}, but it has one already. Sign in as usual, or if you have forgotten your password, choose a new one:\n{link}\n\nIf that was not you, ignore this mail. Nothing has changed.',
  ],
  invite: ['You are invited to {site}', 'To create your account at {site}, open this link within 7 days:\n{link}'],
  claim: [
    'Finish signing in to {site}',
    'The account {username} at {site} now needs a second factor. To set one up, open this link within a day and sign in again:\n{link}\n\nIf you did not just sign in, someone else knows your password: open the link, sign in and change it.',
  ],
  reset: [
    'Reset your password for {site}',
    'To choose a new password for {username}, open this link within 30 minutes, in the browser that you usually sign in with:\n{link}\n\nIn another browser you may also need a passkey, your authenticator app or a recovery code.\n\nIf you did not ask for this, ignore this mail. Nothing has changed.',
  ],
  code: [
    'Your code for {site}',
    'The code for {username} is {code}. It works once, for 10 minutes. Give it to nobody.\n\nIf you did not ask for it, someone else knows your password: change it.',
  ],
  new_browser: [
    'Your password for {site} was used in a new browser',
    `Someone gave the right password for {username} in a browser that the account does not know.\n\n${IF_NOT_YOU}`,
  ],
  failed_tries: [
    'Someone gave your password for {site}',
    `Someone gave the right password for {username}, but did not type the way you do.\n\n${IF_NOT_YOU}`,
  ],
  factor_added: ['A second factor was added at {site}', `A second factor was added to {username}.\n\n${IF_NOT_YOU}`],
  factor_removed: [
    'A second factor was removed at {site}',
    `A second factor was removed from {username}.\n\n${IF_NOT_YOU}`,
  ],
  codes_replaced: [
    'New recovery codes were made at {site}',
    `Someone asked for new recovery codes for {username}.\n\n${IF_NOT_YOU}`,
  ],
  password_changed: [
    'Your password for {site} was changed',
    "The password of {username} was changed.\n\nIf that was not you, tell the site's administrators at once.",
  ],
  email_changed: [
    'Your email address at {site} is being changed',
    `Someone asked to move the account {username} to another email address.\n\n${IF_NOT_YOU}`,
  ],
};
