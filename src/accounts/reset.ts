import { KeygaitError } from '../errors.js';
import type { Device } from '../rhythm/index.js';
import { findAccount, findByVerifiedEmail } from '../store/accounts.js';
import type { Account, Token } from '../store/tables.js';
import { replacePassword } from './changes.js';
import { spendCode } from './codes.js';
import { beginEnrolment, concludeByCode } from './conclude.js';
import type { Advance, Core, Visitor } from './core.js';
import { wipeFactors } from './factors.js';
import { findLink, invalidLink, isLive, issueLink, type LinkKind, spendLink } from './links.js';
import { send } from './mail.js';
import { nameKey, userOf } from './names.js';
import { requireStrong } from './passwords.js';
import { modeOf, openSignIn } from './sign-in.js';
import type { Step } from './steps.js';
import { count, enforce } from './throttles.js';
import { advancing, type Work, withAccount } from './work.js';

const ACCOUNTS_PER_ADDRESS = 5;

async function mailResetLinks(core: Core, nameOrAddress: string): Promise<void> {
  const { db, reader } = core.store;
  const named = await findAccount(reader, 'usernameKey', nameKey(nameOrAddress));
  const addressed = await findByVerifiedEmail(reader, nameOrAddress.trim(), ACCOUNTS_PER_ADDRESS);
  for (const account of [named, ...addressed.filter(({ id }) => id !== named?.id)]) {
    if (!account?.emailVerified || !account.passwordHash || account.disabled) continue;
    if (await count(core, db, 'mailsPerAccount', `reset\n${account.id}`)) continue;
    const link = await issueLink(core, db, 'reset', account);
    await send(core, { kind: 'reset', to: account.email!, username: account.username, link });
  }
}

/** Answers before looking, so that neither the reply nor its time tells whether the account exists. */
export async function requestReset(core: Core, visitor: Visitor, nameOrAddress: string): Promise<void> {
  if (!core.settings.sendMail) {
    throw new KeygaitError(
      'mail_unavailable',
      "This site sends no mail. Ask the site's administrators for a reset link.",
    );
  }
  await enforce(core, 'resetRequestsPerAddress', visitor.address);
  setImmediate(() => mailResetLinks(core, nameOrAddress).catch((error) => core.emit('error', error)));
}

/** Looks at a link without using it up, as a mail scanner or a reload would. */
export async function inspectLink(
  core: Core,
  kinds: LinkKind[],
  value: string,
): Promise<{ token: Token; account: Account }> {
  const token = await findLink(core, kinds, value);
  const account = await findAccount(core.store.reader, 'id', token.accountId!);
  if (!account || !isLive(token, account)) throw invalidLink();
  return { token, account };
}

export interface ResetRequest {
  token: string;
  password: string;
  code?: string | undefined;
  device?: Device | undefined;
}

/** A mailed link also takes a code that did not come by mail. An admin's link takes none, and starts afresh. */
export async function resetPassword(core: Core, visitor: Visitor, request: ResetRequest): Promise<Advance> {
  const { token, account } = await inspectLink(core, ['reset', 'rescue'], request.token);
  if (!account.passwordHash) throw invalidLink();
  if (token.kind === 'reset' && !request.code) {
    throw new KeygaitError('invalid_code', 'Give a code from your authenticator app, or a recovery code.');
  }
  await requireStrong(core, request.password, account);
  await enforce(core, 'entriesPerAccount', `reset\n${token.hash}`);
  const passwordHash = await core.hashing.run((slot) => slot.hash(request.password));
  const mode = await modeOf(core, userOf(account));

  const reset = async (work: Work): Promise<Step> => {
    if (!isLive(token, work.account)) throw invalidLink();
    if (token.kind === 'reset') await spendCode(work, request.code!, { allowMailed: false });
    await spendLink(work, token);
    const signIn = await openSignIn(work, { mode, passwordHash, device: request.device });
    await replacePassword(work, passwordHash);
    if (token.kind === 'reset') return concludeByCode(work, signIn);
    await wipeFactors(work);
    return beginEnrolment(work, { passwordHash, device: signIn.attempt.device, attempt: signIn.attempt, notes: {} });
  };
  return withAccount(core, account.id, visitor, advancing(reset), invalidLink);
}
