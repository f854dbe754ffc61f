import { findLink, issueLink } from '../../accounts/mail/links.js';
import { sendMailOrFail } from '../../accounts/mail/send.js';
import { requireStrongPassword } from '../../accounts/passwords/strength.js';
import type { Services } from '../../accounts/services.js';
import type { Registration } from '../../accounts/settings.js';
import { enforceLimit } from '../../accounts/throttles.js';
import { cleanName } from '../../accounts/user.js';
import type { Visitor } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import type { Device } from '../../rhythm/index.js';
import { findAccountByName } from '../../store/accounts.js';
import type { Account, Token } from '../../store/tables.js';
import { DAY_MS } from '../../time.js';
import { mailConfirmation } from '../account/email.js';
import type { StepResult } from '../steps/types.js';
import { type AcceptedSignUp, createAccount, nameTaken } from './create-account.js';
import { mailSignUpLink } from './sign-up-link.js';
import { isOwnUnfinished } from './unfinished.js';

/** How long a sign-up that was never finished keeps its name. */
const NAME_HELD_MS = DAY_MS;

export interface Invitation {
  roles?: string[] | undefined;
  /** With `sendMail`, the link is also sent here. */
  email?: string | undefined;
  /** The language of that mail, such as `de`. Default: the site's. */
  language?: string | undefined;
}

export interface SignUpRequest {
  username: string;
  password: string;
  email?: string | undefined;
  invite?: string | undefined;
  device?: Device | undefined;
  wasFilledIn?: boolean | undefined;
  fields: Record<string, unknown>;
  /** Where the visitor was going. A sign-up that waits in a link keeps it there. */
  returnTo?: string | undefined;
}

/** Gives a link that makes one account, with these roles. */
export async function invite(services: Services, { roles = [], email, language }: Invitation): Promise<string> {
  const link = await issueLink(services, services.store.db, 'invite', undefined, JSON.stringify(roles));
  if (email && services.settings.sendMail)
    await sendMailOrFail(services, { kind: 'invite', to: email, link, language });
  return link;
}

/** Refuses unless the visitor may sign up, and gives their invitation if they have one. */
export async function checkInvitation(services: Services, value: string | undefined): Promise<Token | undefined> {
  const { registration } = services.settings;
  if (registration === 'closed') throw new KeygaitError('registration_closed', 'This site takes no new accounts.');
  if (value) return findLink(services, ['invite'], value);
  if (registration === 'invite')
    throw new KeygaitError('registration_closed', 'An account here needs an invitation.', {
      details: { problem: 'invite' },
    });
  return undefined;
}

/** An account with roles was invited or chosen by an admin, and keeps its name. */
function isAbandoned({ unfinished, disabled, roles, lastAttemptAt }: Account, now: number): boolean {
  return unfinished === 1 && !disabled && roles === '[]' && now - lastAttemptAt > NAME_HELD_MS;
}

async function askApp({ settings }: Services, registration: Registration): Promise<void> {
  const refusal: unknown = await settings.beforeRegister?.(registration);
  // Even `false` refuses: a hook that means to say no must never let someone through.
  if (refusal === undefined || refusal === null || refusal === true) return;
  if (typeof refusal === 'string' && refusal) throw new KeygaitError('registration_refused', refusal);
  throw new KeygaitError('registration_refused', 'This account cannot be made.', {
    details: { problem: 'unexplained' },
  });
}

/** Under `signInWith: 'email'`, `username` is the email. */
export async function signUp(services: Services, visitor: Visitor, request: SignUpRequest): Promise<StepResult> {
  const { store, settings } = services;
  const { password, fields, device, wasFilledIn } = request;
  const username = cleanName(request.username);
  const email = request.email ?? null;
  const byEmail = settings.signInWith === 'email';
  const givesWay = (other: Account): boolean => isOwnUnfinished(other, visitor) || isAbandoned(other, settings.now());

  const holder = await findAccountByName(store.reader, username);
  const own = holder && isOwnUnfinished(holder, visitor) ? holder : undefined;
  const invitation = own ? undefined : await checkInvitation(services, request.invite);
  await requireStrongPassword(services, password, { username, email });
  await enforceLimit(services, { limit: 'registrationsPerAddress', subject: visitor.ip });
  if (!byEmail && holder && !givesWay(holder)) throw nameTaken();
  await askApp(services, { username, email, fields });

  const accepted: AcceptedSignUp = {
    username,
    email,
    emailVerified: own?.email === email ? own.emailVerified : 0,
    passwordHash: await services.hashing.run((slot) => slot.hash(password)),
    roles: own?.roles ?? invitation?.data ?? '[]',
    language: visitor.language ?? null,
    fields,
    device,
    wasFilledIn,
    links: invitation ? [invitation.hash] : [],
  };
  if (byEmail && !accepted.emailVerified)
    return mailSignUpLink(services, visitor, { ...accepted, email: username, returnTo: request.returnTo });

  const result = await createAccount(services, visitor, accepted, holder && { account: holder, givesWay });
  if (email && settings.sendMail && !accepted.emailVerified) {
    result.step.mail = await mailConfirmation(services, result.account, email);
  }
  return result;
}
