import { KeygaitError } from '../../errors.js';
import { findAccount } from '../../store/accounts.js';
import type { Account, Db, Token } from '../../store/tables.js';
import { digest, findToken, issueToken, spendToken } from '../../store/tokens.js';
import { DAY_MS, MINUTE_MS } from '../../time.js';
import type { Services } from '../services.js';
import type { AccountTransaction } from '../transaction.js';

const LINKS = {
  invite: { path: '/register?invite=', lastsMs: 7 * DAY_MS },
  /** Holds a sign-up until its email is confirmed. */
  signUp: { path: '/confirm?token=', lastsMs: DAY_MS },
  confirm: { path: '/confirm?token=', lastsMs: DAY_MS },
  /** Allows an imported account's first enrolment. */
  claim: { path: '/claim?token=', lastsMs: DAY_MS },
  reset: { path: '/reset?token=', lastsMs: 30 * MINUTE_MS },
  /** An admin's link, which starts an account afresh. */
  rescue: { path: '/reset?token=', lastsMs: DAY_MS },
};

export type LinkKind = keyof typeof LINKS;

export const invalidLink = (): KeygaitError =>
  new KeygaitError('invalid_link', 'This link has expired or has been used. Ask for a new one.');

/** A link ends with the account's sessions, but for one that confirms an email: that names the email instead. */
export async function issueLink(
  services: Services,
  db: Db,
  kind: LinkKind,
  account: Account | undefined,
  data = '',
): Promise<string> {
  const { path, lastsMs } = LINKS[kind];
  const token = await issueToken(db, {
    kind,
    accountId: account?.id ?? null,
    credentialVersion: account && kind !== 'confirm' ? account.credentialVersion : null,
    data,
    expiresAt: services.settings.now() + lastsMs,
  });
  return services.settings.linkTo(path + token);
}

export async function findLink({ store, settings }: Services, kinds: LinkKind[], value: string): Promise<Token> {
  const token = await findToken(store.reader, kinds, digest(value), settings.now());
  if (!token) throw invalidLink();
  return token;
}

export function isLinkLive(token: Token, { id, credentialVersion, disabled }: Account): boolean {
  return token.accountId === id && (token.credentialVersion ?? credentialVersion) === credentialVersion && !disabled;
}

/** Looks at a link without using it up, as a mail scanner or a reload would. */
export async function inspectLink(
  services: Services,
  kinds: LinkKind[],
  value: string,
): Promise<{ token: Token; account: Account }> {
  const token = await findLink(services, kinds, value);
  const account = await findAccount(services.store.reader, token.accountId!);
  if (!account || !isLinkLive(token, account)) throw invalidLink();
  return { token, account };
}

export async function spendLink(tx: AccountTransaction, token: Token): Promise<void> {
  if (!isLinkLive(token, tx.account) || !(await spendToken(tx.db, token))) throw invalidLink();
}
