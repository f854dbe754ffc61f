import { KeygaitError } from '../../errors.js';
import { findLogin, type LiveLogin, touchLogin } from '../../store/logins.js';
import type { Db, Login } from '../../store/tables.js';
import { isRecent, MINUTE_MS } from '../../time.js';
import type { Services } from '../services.js';
import type { Settings } from '../settings.js';
import { type User, userOf } from '../user.js';

/** How long a strong proof keeps a session fresh. */
export const FRESH_MS: number = 10 * MINUTE_MS;

/** Who a request is signed in as. */
export interface Identity {
  user: User;
  provedAt: number | null;
}

export const notSignedIn = (): KeygaitError => new KeygaitError('not_signed_in', 'Sign in first.');

export const proofRequired = (): KeygaitError =>
  new KeygaitError('proof_required', 'First confirm that it is you, with a passkey or a code.');

export const isFresh = (login: Pick<Login, 'provedAt'> | undefined, now: number): boolean =>
  login !== undefined && isRecent(login.provedAt, FRESH_MS, now);

function isLive({ session }: Settings, login: LiveLogin, now: number): boolean {
  return (
    !login.disabled &&
    now - login.seenAt < 1000 * session.idleSeconds &&
    now - login.at < 1000 * session.absoluteSeconds
  );
}

/** A login, while it is neither ended, idle nor too old. */
export async function findLiveLogin(
  settings: Settings,
  db: Db,
  id: string | undefined,
): Promise<LiveLogin | undefined> {
  const login = id ? await findLogin(db, id) : undefined;
  return login && isLive(settings, login, settings.now()) ? login : undefined;
}

/** Who a login is, and keeps it from going idle. `row` is the login's, if that has just been read. */
export async function identify(
  { store, settings }: Services,
  loginId: string | undefined,
  row?: LiveLogin,
): Promise<Identity | undefined> {
  const login = row ?? (await findLiveLogin(settings, store.reader, loginId));
  const now = settings.now();
  if (!login || !isLive(settings, login, now)) return undefined;
  const touchEveryMs = Math.min(MINUTE_MS, (1000 * settings.session.idleSeconds) / 10);
  if (!isRecent(login.seenAt, touchEveryMs, now)) await touchLogin(store.db, loginId!, now);
  return { user: userOf({ ...login, id: login.accountId }), provedAt: login.provedAt };
}
