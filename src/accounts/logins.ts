import { KeygaitError } from '../errors.js';
import type { User } from '../flow/steps.js';
import { DAY_MS } from '../store/attempts.js';
import { deleteLogin, findLogin, insertLogin, type LiveLogin, touchLogin } from '../store/logins.js';
import { deletePending } from '../store/pending.js';
import type { Token } from '../store/tables.js';
import { digest, findToken, issueToken, moveToken, randomId } from '../store/tokens.js';
import { userOf } from './names.js';
import { MINUTE_MS, type Services, type StepResult, type Visitor } from './services.js';
import { type AccountTransaction, withAccount } from './transaction.js';

export const REMEMBER_MS: number = 30 * DAY_MS;

export interface Identity {
  user: User;
  /** When the sign-in began. */
  at: number;
  epoch: number;
  /** Whether the app, not keygait, checks this user's password. */
  external: boolean;
}

export const notSignedIn = (): KeygaitError => new KeygaitError('not_signed_in', 'Sign in first.');

/** Who a login is, while it is neither revoked, idle nor too old. `read` is its row, if that has just been read. */
export async function identify(
  { store, settings }: Services,
  loginId: string | undefined,
  read?: LiveLogin,
): Promise<Identity | undefined> {
  const login = read ?? (loginId ? await findLogin(store.reader, loginId) : undefined);
  if (!login || login.disabled) return undefined;
  const now = settings.now();
  const idleMs = 1000 * settings.session.idleSeconds;
  if (now - login.seenAt >= idleMs || now - login.at >= 1000 * settings.session.absoluteSeconds) return undefined;
  if (now - login.seenAt > Math.min(MINUTE_MS, idleMs / 10)) await touchLogin(store.db, loginId!, now);
  const user = userOf({ ...login, id: login.accountId });
  return { user, at: login.at, epoch: login.epoch, external: login.source === 'app' };
}

/** Work on the visitor's own account, refused if their login ended while they waited for the lock. */
export async function withLogin<T>(
  services: Services,
  visitor: Visitor,
  change: (work: AccountTransaction, identity: Identity) => Promise<T>,
): Promise<T> {
  const identity = await identify(services, visitor.loginId);
  if (!identity) throw notSignedIn();
  const guarded = async (work: AccountTransaction): Promise<T> => {
    if (work.account.epoch !== identity.epoch) throw notSignedIn();
    return change(work, identity);
  };
  return withAccount(services, identity.user.id, visitor, guarded, notSignedIn);
}

export async function startLogin({ db, account, visitor, now }: AccountTransaction, at: number): Promise<void> {
  if (visitor.loginId) await deleteLogin(db, visitor.loginId);
  visitor.loginId = randomId();
  await insertLogin(db, { id: visitor.loginId, accountId: account.id, epoch: account.epoch, at, seenAt: now });
}

/** Ends the visitor's login and whatever they had under way. */
export async function leave({ db, visitor }: Pick<AccountTransaction, 'db' | 'visitor'>): Promise<void> {
  if (visitor.loginId) await deleteLogin(db, visitor.loginId);
  if (visitor.pendingId) await deletePending(db, 'id', visitor.pendingId);
  visitor.loginId = undefined;
  visitor.pendingId = undefined;
}

export async function signOut(services: Services, before: Visitor): Promise<StepResult> {
  const identity = await identify(services, before.loginId);
  const visitor = { ...before };
  await leave({ db: services.store.db, visitor });
  if (identity) services.emit('signOut', { user: identity.user });
  return { step: { next: 'login' }, visitor };
}

export async function rememberBrowser({ db, account, visitor, now }: AccountTransaction): Promise<void> {
  const token = { accountId: account.id, epoch: account.epoch, data: visitor.agent, expiresAt: now + REMEMBER_MS };
  visitor.browserToken = await issueToken(db, { kind: 'browser', ...token });
}

export async function rememberedBrowser({ db, account, visitor, now }: AccountTransaction): Promise<Token | undefined> {
  const token = visitor.browserToken ? await findToken(db, ['browser'], digest(visitor.browserToken), now) : undefined;
  return token?.accountId === account.id && token.epoch === account.epoch ? token : undefined;
}

/** Voids every login, unfinished step, remembered browser and link of the account's, but for the visitor's own. */
export async function raiseEpoch(work: AccountTransaction): Promise<void> {
  const { db, account, visitor } = work;
  const login = visitor.loginId ? await findLogin(db, visitor.loginId) : undefined;
  const browser = await rememberedBrowser(work);
  account.epoch += 1;
  await deletePending(db, 'accountId', account.id);
  visitor.pendingId = undefined;
  // A new login rather than the old one moved: a stolen copy of this session's cookie ends too.
  if (login?.accountId === account.id) await startLogin(work, login.at);
  if (browser) await moveToken(db, browser, account.epoch);
}
