import { randomUUID } from 'node:crypto';
import { findLink, invalidLink, issueLink } from '../accounts/links.js';
import { send, sendOrFail } from '../accounts/mail.js';
import { cleanName, nameKey, userOf } from '../accounts/names.js';
import { requireStrong } from '../accounts/passwords.js';
import type { Services, StepResult, Visitor } from '../accounts/services.js';
import { enforce } from '../accounts/throttles.js';
import { type AccountTransaction, advancing, workOn } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import type { Device } from '../rhythm/index.js';
import { blankAccount, findAccount, insertAccount } from '../store/accounts.js';
import type { Token } from '../store/tables.js';
import { spendToken } from '../store/tokens.js';
import { confirmation } from './email.js';
import { admit, modeOf } from './sign-in.js';
import type { Step } from './steps.js';

export interface Invitation {
  roles?: string[] | undefined;
  /** With `sendMail`, the link is also sent here. */
  email?: string | undefined;
}

export interface RegisterRequest {
  username: string;
  password: string;
  email?: string | undefined;
  invite?: string | undefined;
  device?: Device | undefined;
  fields: Record<string, unknown>;
}

const nameTaken = (): KeygaitError => new KeygaitError('username_taken', 'That username is taken.');

/** Gives a link that makes one account, with these roles. */
export async function invite(services: Services, { roles = [], email }: Invitation): Promise<string> {
  const link = await issueLink(services, services.store.db, 'invite', undefined, JSON.stringify(roles));
  if (email && services.settings.sendMail) await sendOrFail(services, { kind: 'invite', to: email, link });
  return link;
}

/** Refuses unless the visitor may register, and gives their invitation if they have one. */
export async function checkInvitation(services: Services, value: string | undefined): Promise<Token | undefined> {
  const { registration } = services.settings;
  if (registration === 'closed') throw new KeygaitError('registration_closed', 'This site takes no new accounts.');
  if (value) return findLink(services, ['invite'], value);
  if (registration === 'invite') throw new KeygaitError('registration_closed', 'An account here needs an invitation.');
  return undefined;
}

export async function register(services: Services, visitor: Visitor, request: RegisterRequest): Promise<StepResult> {
  const { password, fields, device } = request;
  const username = cleanName(request.username);
  const usernameKey = nameKey(username);
  const email = request.email ?? null;

  const invitation = await checkInvitation(services, request.invite);
  await requireStrong(services, password, { username, email });
  await enforce(services, 'registrationsPerAddress', visitor.address);
  if (await findAccount(services.store.reader, 'usernameKey', usernameKey)) throw nameTaken();
  const refusal = await services.settings.beforeRegister?.({ username, email, fields });
  // Even `false` refuses: a hook that means to say no must never let someone through.
  if (refusal !== undefined && refusal !== null && (refusal as unknown) !== true) {
    throw new KeygaitError(
      'registration_refused',
      (typeof refusal === 'string' && refusal) || 'This account cannot be made.',
    );
  }

  const passwordHash = await services.hashing.run((slot) => slot.hash(password));
  const identity = { id: randomUUID(), username, usernameKey, email, roles: invitation?.data ?? '[]' };
  const account = blankAccount({ ...identity, passwordHash, source: 'register', createdAt: services.settings.now() });
  const mode = await modeOf(services, userOf(account));
  const welcome = (work: AccountTransaction): Promise<Step> => {
    work.emit('register', { fields });
    return admit(work, { mode, passwordHash, device });
  };
  const conclude = await services.store.db.transaction().execute(async (tx) => {
    if (invitation && !(await spendToken(tx, invitation))) throw invalidLink();
    if (!(await insertAccount(tx, account))) throw nameTaken();
    return workOn(services, tx, account, visitor, advancing(welcome));
  });

  const advance = await conclude();
  if (email && services.settings.sendMail)
    advance.step.mail = await send(services, await confirmation(services, account, email));
  return advance;
}
