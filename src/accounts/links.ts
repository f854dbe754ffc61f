import { KeygaitError } from '../errors.js';
import { DAY_MS } from '../store/attempts.js';
import type { Account, Db, Token } from '../store/tables.js';
import { digest, findToken, issueToken, spendToken } from '../store/tokens.js';
import { MINUTE_MS, type Services } from './services.js';
import type { AccountTransaction } from './transaction.js';

const LINKS = {
  invite: { path: '/register?invite=', lastsMs: 7 * DAY_MS },
  confirm: { path: '/confirm?token=', lastsMs: DAY_MS },
  claim: { path: '/claim?token=', lastsMs: DAY_MS },
  reset: { path: '/reset?token=', lastsMs: 30 * MINUTE_MS },
  rescue: { path: '/reset?token=', lastsMs: DAY_MS },
};

export type LinkKind = keyof typeof LINKS;

export const invalidLink = (): KeygaitError =>
  new KeygaitError('invalid_link', 'This link has expired or has been used. Ask for a new one.');

/** A link for an account dies with the account's epoch; one that confirms an address names that address instead. */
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
    epoch: account && kind !== 'confirm' ? account.epoch : null,
    data,
    expiresAt: services.settings.now() + lastsMs,
  });
  return services.settings.linkTo(path + token);
}

export async function findLink(services: Services, kinds: LinkKind[], value: string): Promise<Token> {
  const token = await findToken(services.store.reader, kinds, digest(value), services.settings.now());
  if (!token) throw invalidLink();
  return token;
}

export const isLive = (token: Token, account: Account): boolean =>
  token.accountId === account.id && (token.epoch ?? account.epoch) === account.epoch && !account.disabled;

export async function spendLink(work: AccountTransaction, token: Token): Promise<void> {
  if (!isLive(token, work.account) || !(await spendToken(work.db, token))) throw invalidLink();
}
