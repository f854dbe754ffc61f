import { randomUUID } from 'node:crypto';
import { KeygaitError } from '../errors.js';
import type { Device } from '../rhythm/index.js';
import { blankAccount, findAccount, insertAccount } from '../store/accounts.js';
import type { Token } from '../store/tables.js';
import { spendToken } from '../store/tokens.js';
import { confirmation } from './addresses.js';
import type { Advance, Core, Visitor } from './core.js';
import { findLink, invalidLink, issueLink } from './links.js';
import { send, sendOrFail } from './mail.js';
import { cleanName, nameKey, userOf } from './names.js';
import { requireStrong } from './passwords.js';
import { admit, modeOf } from './sign-in.js';
import type { Step } from './steps.js';
import { enforce } from './throttles.js';
import { advancing, type Work, workOn } from './work.js';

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
export async function invite(core: Core, { roles = [], email }: Invitation): Promise<string> {
  const link = await issueLink(core, core.store.db, 'invite', undefined, JSON.stringify(roles));
  if (email && core.settings.sendMail) await sendOrFail(core, { kind: 'invite', to: email, link });
  return link;
}

/** Refuses unless the visitor may register, and gives their invitation if they have one. */
export async function checkInvitation(core: Core, value: string | undefined): Promise<Token | undefined> {
  const { registration } = core.settings;
  if (registration === 'closed') throw new KeygaitError('registration_closed', 'This site takes no new accounts.');
  if (value) return findLink(core, ['invite'], value);
  if (registration === 'invite') throw new KeygaitError('registration_closed', 'An account here needs an invitation.');
  return undefined;
}

export async function register(core: Core, visitor: Visitor, request: RegisterRequest): Promise<Advance> {
  const { password, fields, device } = request;
  const username = cleanName(request.username);
  const usernameKey = nameKey(username);
  const email = request.email ?? null;

  const invitation = await checkInvitation(core, request.invite);
  await requireStrong(core, password, { username, email });
  await enforce(core, 'registrationsPerAddress', visitor.address);
  if (await findAccount(core.store.reader, 'usernameKey', usernameKey)) throw nameTaken();
  const refusal = await core.settings.beforeRegister?.({ username, email, fields });
  // Even `false` refuses: a hook that means to say no must never let someone through.
  if (refusal !== undefined && refusal !== null && (refusal as unknown) !== true) {
    throw new KeygaitError(
      'registration_refused',
      (typeof refusal === 'string' && refusal) || 'This account cannot be made.',
    );
  }

  const passwordHash = await core.hashing.run((slot) => slot.hash(password));
  const identity = { id: randomUUID(), username, usernameKey, email, roles: invitation?.data ?? '[]' };
  const account = blankAccount({ ...identity, passwordHash, source: 'register', createdAt: core.settings.now() });
  const mode = await modeOf(core, userOf(account));
  const welcome = (work: Work): Promise<Step> => {
    work.emit('register', { fields });
    return admit(work, { mode, passwordHash, device });
  };
  const conclude = await core.store.db.transaction().execute(async (tx) => {
    if (invitation && !(await spendToken(tx, invitation))) throw invalidLink();
    if (!(await insertAccount(tx, account))) throw nameTaken();
    return workOn(core, tx, account, visitor, advancing(welcome));
  });

  const advance = await conclude();
  if (email && core.settings.sendMail) advance.step.mail = await send(core, await confirmation(core, account, email));
  return advance;
}
