import { currentBrowserId } from '../../accounts/sessions/browsers.js';
import { isTrustedSession } from '../../accounts/sessions/logins.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { doubtfulAttempts, labelRetried } from '../../store/attempts.js';
import type { Attempt } from '../../store/tables.js';
import { CLOCK_SKEW_MS, DAY_MS, isRecent, MINUTE_MS } from '../../time.js';
import type { SignInRecord, Warnings } from '../steps/types.js';

/** Sign-ins that one browser left open this shortly before completing one are taken for the same person's. */
const RETRY_MS = 30 * MINUTE_MS;
/** How far back a new browser is told of, since it has not been told anything before. */
const NEW_BROWSER_LOOKS_BACK_MS = 7 * DAY_MS;
const MOST_TOLD = 10;

export function describeSignIn({ login }: AccountTransaction, attempt: Attempt): SignInRecord {
  const { at, outcome, device, ip, agent, browser, label } = attempt;
  const labels = { disowned: label === 'impostor', confirmed: label === 'owner' };
  return { at, outcome, device, address: ip, agent, browser, current: at === login?.at, ...labels };
}

/**
 * What to tell the owner as a sign-in completes. Each known browser is told once of each doubtful sign-in, so that an
 * intruder cannot use the warning up. A new browser is told only of those that were stopped.
 */
export async function takeWarnings(tx: AccountTransaction, attempt: Attempt): Promise<Warnings> {
  const { db, account, browser, now } = tx;
  const wasKnown = attempt.browser === 'known' && browser !== undefined;
  const until = now + CLOCK_SKEW_MS;
  const starts = [account.passwordSetAt, wasKnown ? browser.toldAt : now - NEW_BROWSER_LOOKS_BACK_MS];
  // A time that a wrong clock left in the future must not silence warnings until then.
  const since = Math.max(0, ...starts.filter((at) => at <= until));
  if (browser) browser.toldAt = attempt.at;
  if ((wasKnown ? account.lastDoubtfulAt : account.lastStoppedAt) <= since) return {};

  const ownId = currentBrowserId(tx);
  if (isTrustedSession(tx)) await labelRetried(db, account.id, ownId, now - RETRY_MS, attempt.at);
  const isOwn = ({ at, browserId }: Attempt): boolean => browserId === ownId && isRecent(at, RETRY_MS, now);
  const doubtful = await doubtfulAttempts(db, account.id, { since, until, limit: MOST_TOLD, onlyOpen: !wasKnown });
  const others = doubtful.filter((other) => other.at !== attempt.at && !isOwn(other)).sort((a, b) => b.at - a.at);
  if (others.length === 0) return {};
  const failedTries = others.reduce((sum, { tries, matched }) => sum + tries - matched, 0);
  return { otherSignIns: others.map((other) => describeSignIn(tx, other)), ...(failedTries && { failedTries }) };
}
