import { spendCode } from '../accounts/codes.js';
import { wipeFactors } from '../accounts/factors.js';
import { findLink, invalidLink, isLive, issueLink, type LinkKind, spendLink } from '../accounts/links.js';
import { send } from '../accounts/mail.js';
import { nameKey, userOf } from '../accounts/names.js';
import { requireStrong } from '../accounts/passwords.js';
import type { Services, StepResult, Visitor } from '../accounts/services.js';
import { count, enforce } from '../accounts/throttles.js';
import { type AccountTransaction, advancing, withAccount } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import type { Device } from '../rhythm/index.js';
import { findAccount, findByVerifiedEmail } from '../store/accounts.js';
import type { Account, Token } from '../store/tables.js';
import { replacePassword } from './changes.js';
import { beginEnrolment, concludeByCode } from './complete-sign-in.js';
import { modeOf, openSignIn } from './sign-in.js';
import type { Step } from './steps.js';

const ACCOUNTS_PER_ADDRESS = 5;

async function mailResetLinks(services: Services, nameOrAddress: string): Promise<void> {
  const { db, reader } = services.store;
  const named = await findAccount(reader, 'usernameKey', nameKey(nameOrAddress));
  const addressed = await findByVerifiedEmail(reader, nameOrAddress.trim(), ACCOUNTS_PER_ADDRESS);
  for (const account of [named, ...addressed.filter(({ id }) => id !== named?.id)]) {
    if (!account?.emailVerified || !account.passwordHash || account.disabled) continue;
    if (await count(services, db, 'mailsPerAccount', `reset\n${account.id}`)) continue;
    const link = await issueLink(services, db, 'reset', account);
    await send(services, { kind: 'reset', to: account.email!, username: account.username, link });
  }
}

/** Answers before looking, so that neither the reply nor its time tells whether the account exists. */
export async function requestReset(services: Services, visitor: Visitor, nameOrAddress: string): Promise<void> {
  if (!services.settings.sendMail) {
    throw new KeygaitError(
      'mail_unavailable',
      "This site sends no mail. Ask the site's administrators for a reset link.",
    );
  }
  await enforce(services, 'resetRequestsPerAddress', visitor.address);
  setImmediate(() => mailResetLinks(services, nameOrAddress).catch((error) => services.emit('error', error)));
}

/** Looks at a link without using it up, as a mail scanner or a reload would. */
export async function inspectLink(
  services: Services,
  kinds: LinkKind[],
  value: string,
): Promise<{ token: Token; account: Account }> {
  const token = await findLink(services, kinds, value);
  const account = await findAccount(services.store.reader, 'id', token.accountId!);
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
export async function resetPassword(services: Services, visitor: Visitor, request: ResetRequest): Promise<StepResult> {
  const { token, account } = await inspectLink(services, ['reset', 'rescue'], request.token);
  if (!account.passwordHash) throw invalidLink();
  if (token.kind === 'reset' && !request.code) {
    throw new KeygaitError('invalid_code', 'Give a code from your authenticator app, or a recovery code.');
  }
  await requireStrong(services, request.password, account);
  await enforce(services, 'entriesPerAccount', `reset\n${token.hash}`);
  const passwordHash = await services.hashing.run((slot) => slot.hash(request.password));
  const mode = await modeOf(services, userOf(account));

  const reset = async (work: AccountTransaction): Promise<Step> => {
    if (!isLive(token, work.account)) throw invalidLink();
    if (token.kind === 'reset') await spendCode(work, request.code!, { allowMailed: false });
    await spendLink(work, token);
    const signIn = await openSignIn(work, { mode, passwordHash, device: request.device });
    await replacePassword(work, passwordHash);
    if (token.kind === 'reset') return concludeByCode(work, signIn);
    await wipeFactors(work);
    return beginEnrolment(work, { passwordHash, device: signIn.attempt.device, attempt: signIn.attempt, notes: {} });
  };
  return withAccount(services, account.id, visitor, advancing(reset), invalidLink);
}
