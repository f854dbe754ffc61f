import { findEmailHolder } from '../../accounts/mail/email-address.js';
import { invalidLink, issueLink } from '../../accounts/mail/links.js';
import { recipientThrottle, sendMailOrFail } from '../../accounts/mail/send.js';
import { guessPassword } from '../../accounts/passwords/check.js';
import type { Services } from '../../accounts/services.js';
import { enforceLimit } from '../../accounts/throttles.js';
import type { Visitor } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import type { Account, Token } from '../../store/tables.js';
import { digest, randomId } from '../../store/tokens.js';
import type { StepResult } from '../steps/types.js';
import { type AcceptedSignUp, createAccount } from './create-account.js';

const ASSOCIATED_DATA = 'sign-up';

/** Under `signInWith: 'email'` a sign-up waits in its link, sealed. There is no account until the link is used. */
interface WaitingSignUp extends AcceptedSignUp {
  email: string;
  returnTo: string | undefined;
  /** The hash of the token of the browser that it was made in. */
  browserHash: string;
}

/** Whoever reads the email's mail may start an unfinished sign-up again. */
const givesWay = ({ unfinished, disabled }: Account): boolean => unfinished === 1 && !disabled;

/** Answers the same whether or not the email has an account. Only the mail tells which. */
export async function mailSignUpLink(
  services: Services,
  before: Visitor,
  signUp: Omit<WaitingSignUp, 'browserHash'>,
): Promise<StepResult> {
  const { store, settings } = services;
  const { email } = signUp;
  await enforceLimit(services, recipientThrottle(email));
  const visitor = { ...before, browserToken: before.browserToken ?? randomId() };
  const waiting: WaitingSignUp = { ...signUp, browserHash: digest(visitor.browserToken) };
  const sealed = store.sealer.seal(ASSOCIATED_DATA, Buffer.from(JSON.stringify(waiting))).toString('base64');
  // Made in either case, so that both take as long.
  const link = await issueLink(services, store.db, 'signUp', undefined, sealed);

  const holder = await findEmailHolder(store.reader, email);
  const mail =
    holder && !givesWay(holder)
      ? ({ kind: 'already_registered', link: settings.linkTo('/forgot'), language: holder.language } as const)
      : ({ kind: 'confirm', link, language: signUp.language } as const);
  await sendMailOrFail(services, { ...mail, to: email, username: email });
  return { step: { next: 'confirm', email }, visitor };
}

function openSignUp({ store }: Services, { data }: Token): WaitingSignUp {
  return JSON.parse(store.sealer.open(ASSOCIATED_DATA, Buffer.from(data, 'base64')).toString());
}

/**
 * Anyone can sign up with another's email. So in any other browser the link takes the password too, or a click on an
 * unasked-for mail would give a stranger an account under that email.
 */
const needsPassword = ({ browserHash }: WaitingSignUp, { browserToken }: Visitor): boolean =>
  !browserToken || digest(browserToken) !== browserHash;

export function describeSignUpLink(
  services: Services,
  visitor: Visitor,
  link: Token,
): { email: string; needsPassword: boolean } {
  const waiting = openSignUp(services, link);
  return { email: waiting.email, needsPassword: needsPassword(waiting, visitor) };
}

/** Makes the account that a link holds, and goes on to its enrolment. */
export async function finishSignUp(
  services: Services,
  visitor: Visitor,
  link: Token,
  { password = '', ...here }: { password?: string | undefined } & Pick<AcceptedSignUp, 'device' | 'wasFilledIn'>,
): Promise<StepResult & Pick<WaitingSignUp, 'returnTo'>> {
  const waiting = openSignUp(services, link);
  const { browserHash, returnTo, ...signUp } = waiting;
  const guess = { target: { name: signUp.email }, hash: signUp.passwordHash, password };
  if (needsPassword(waiting, visitor) && !(await guessPassword(services, visitor, guess))) {
    throw new KeygaitError(
      'invalid_credentials',
      'Give the password that you chose when you signed up, or sign up again.',
      { details: { problem: 'sign_up' } },
    );
  }
  const account = await findEmailHolder(services.store.reader, signUp.email);
  if (account && !givesWay(account)) throw invalidLink();
  // The invitation of an unfinished sign-up has been used, so its roles pass to the one that replaces it.
  const roles = account && signUp.links.length === 0 ? account.roles : signUp.roles;
  // A link is often opened on another device, and that is the one to enrol.
  const opener = here.device ? here : {};
  const confirmed = { ...signUp, ...opener, roles, emailVerified: 1 as const, links: [link.hash, ...signUp.links] };
  return { ...(await createAccount(services, visitor, confirmed, account && { account, givesWay })), returnTo };
}
