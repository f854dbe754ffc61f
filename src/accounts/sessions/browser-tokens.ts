import { findBrowsers, listBrowsers } from '../../store/browsers.js';
import type { Account, Db, KnownBrowser } from '../../store/tables.js';
import { digest } from '../../store/tokens.js';
import { DAY_MS } from '../../time.js';
import type { Services } from '../services.js';
import type { Visitor } from '../visitor.js';

/** How long an unused browser stays known. Browsers keep no cookie for longer. */
export const KNOWN_MS: number = 400 * DAY_MS;

/** Tells one account's browsers apart. It differs between accounts, and the token cannot be had from it. */
export const browserIdFor = (accountId: string, token: string): string => digest(`${accountId}\n${token}`).slice(0, 22);

/** A format 1 cookie is an empty value, sealed for one account. */
function opensFor({ store }: Services, accountId: string, seenToken: Buffer): boolean {
  try {
    store.sealer.open(`seen\n${accountId}`, seenToken);
    return true;
  } catch {
    return false;
  }
}

/** The visitor's browser, if the account knows it. With no account it does the same work, so as to take as long. */
export async function findKnownBrowser(
  services: Services,
  db: Db,
  account: Account | undefined,
  { browserToken, seenToken, agent }: Visitor,
): Promise<KnownBrowser | undefined> {
  // Several texts decode to the same bytes, and each must not count as a browser with tries of its own.
  const seen = seenToken ? Buffer.from(seenToken, 'base64url') : undefined;
  const seenText = seen?.toString('base64url');
  const hashes = [browserToken, seenText].flatMap((token) => (token ? digest(token) : []));
  // A sign-up has no known browser until its first sign-in.
  if (hashes.length === 0 || account?.unfinished) return undefined;

  const found = await findBrowsers(db, account?.id ?? '', hashes);
  const stored = found.find(({ hash }) => hash === hashes[0]) ?? found[0];
  if (stored || !seen || !account?.trustsSeenCookies || !opensFor(services, account.id, seen)) return stored;
  const id = browserIdFor(account.id, seenText!);
  // Once the browser has been given a token of its own, the old cookie alone is no longer it.
  if ((await listBrowsers(db, account.id)).some((known) => known.id === id)) return undefined;
  return {
    accountId: account.id,
    id,
    hash: digest(seenText!),
    agent,
    knownAt: null,
    lastUsedAt: services.settings.now(),
    toldAt: 0,
    rememberedUntil: 0,
    tries: 0,
  };
}
