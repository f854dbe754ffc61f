import type { Browser } from '../../rhythm/index.js';
import { hasSignedInFrom } from '../../store/attempts.js';
import { deleteBrowsers, listBrowsers, replaceBrowserHash, updateBrowsers } from '../../store/browsers.js';
import type { KnownBrowser } from '../../store/tables.js';
import { digest, randomId } from '../../store/tokens.js';
import { DAY_MS, isRecent } from '../../time.js';
import type { AccountTransaction } from '../transaction.js';
import { browserIdFor } from './browser-tokens.js';

const REMEMBER_MS = 30 * DAY_MS;
/** Past this, the browser that has lain unused longest is forgotten. */
const MAX_BROWSERS = 100;

export const browserKind = (tx: AccountTransaction): Browser => (tx.browser ? 'known' : 'new');

/** The id of the visitor's browser, known or not. A browser that has no token is given one. */
export function currentBrowserId(tx: AccountTransaction): string {
  tx.visitor.browserToken ??= randomId();
  return tx.browser?.id ?? browserIdFor(tx.account.id, tx.visitor.browserToken);
}

/** Before a browser gains a right, so that a token that someone planted in it or copied from it gains nothing. */
export async function replaceBrowserToken({ db, visitor, browser }: AccountTransaction): Promise<void> {
  const oldHashes = [visitor.browserToken && digest(visitor.browserToken), browser?.hash].flatMap((hash) => hash || []);
  visitor.browserToken = randomId();
  const hash = digest(visitor.browserToken);
  if (oldHashes.length) await replaceBrowserHash(db, oldHashes, hash);
  if (browser) browser.hash = hash;
}

/** Only a strong proof or a first enrolment may lead here. */
export async function makeBrowserKnown(tx: AccountTransaction): Promise<void> {
  if (tx.browser && tx.browser.knownAt !== null) return;
  const id = currentBrowserId(tx);
  await forgetBrowsers(tx, (await listBrowsers(tx.db, tx.account.id)).slice(MAX_BROWSERS - 1));
  // A reserved enrolment began with a new token. Keeping it leaves the browser known even if this reply is lost.
  if (tx.account.enrolmentBrowserId !== id) await replaceBrowserToken(tx);
  tx.browser = {
    accountId: tx.account.id,
    id,
    hash: digest(tx.visitor.browserToken!),
    agent: tx.visitor.agent,
    knownAt: tx.now,
    lastUsedAt: tx.now,
    toldAt: tx.browser?.toldAt ?? tx.now,
    rememberedUntil: 0,
    tries: 0,
  };
}

/** The browser must be known. */
export async function rememberBrowser(tx: AccountTransaction): Promise<void> {
  if (tx.browser!.knownAt !== tx.now) await replaceBrowserToken(tx);
  tx.browser!.rememberedUntil = tx.now + REMEMBER_MS;
}

export const isRemembered = (browser: KnownBrowser | undefined, now: number): boolean =>
  browser !== undefined && isRecent(browser.rememberedUntil - REMEMBER_MS, REMEMBER_MS, now);

/** Every browser needs a second factor again, but for the visitor's with `keepOwn`. They all stay known. */
export async function stopRemembering(tx: AccountTransaction, { keepOwn }: { keepOwn: boolean }): Promise<void> {
  if (tx.browser && !keepOwn) tx.browser.rememberedUntil = 0;
  await updateBrowsers(tx.db, tx.account.id, { rememberedUntil: 0 }, tx.browser?.id);
}

/** These browsers are new again. */
export async function forgetBrowsers(tx: AccountTransaction, browsers: KnownBrowser[]): Promise<void> {
  const ids = browsers.map(({ id }) => id);
  await deleteBrowsers(tx.db, tx.account.id, ids);
  if (tx.browser && ids.includes(tx.browser.id)) tx.browser = undefined;
  // Any of them may also hold a format 1 cookie, which would make it known again.
  if (ids.length) tx.account.trustsSeenCookies = 0;
}

/** The account's browsers, with the visitor's as it stands in this transaction. */
export async function knownBrowsers(tx: AccountTransaction): Promise<KnownBrowser[]> {
  const others = (await listBrowsers(tx.db, tx.account.id)).filter(({ id }) => id !== tx.browser?.id);
  return tx.browser ? [tx.browser, ...others] : others;
}

/** Forgets the browsers that are known only for having signed in under format 1. */
export async function distrustSeenCookies(tx: AccountTransaction): Promise<void> {
  tx.account.trustsSeenCookies = 0;
  await forgetBrowsers(
    tx,
    (await knownBrowsers(tx)).filter(({ knownAt }) => knownAt === null),
  );
}

/**
 * Whose allowance a request spends. Each known browser has its own, the IP addresses that the account has signed in
 * from share one, and everyone else shares another. So a stranger cannot use up the owner's.
 */
export async function allowanceOf({ db, account, browser, visitor }: AccountTransaction): Promise<string> {
  if (browser) return browser.id;
  return (await hasSignedInFrom(db, account.id, visitor.ip)) ? 'familiar' : 'strange';
}
