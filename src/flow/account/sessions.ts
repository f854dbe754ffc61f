import type { Services } from '../../accounts/services.js';
import { forgetBrowsers, knownBrowsers, stopRemembering } from '../../accounts/sessions/browsers.js';
import { proofRequired } from '../../accounts/sessions/identity.js';
import { endOtherSessions, endOwnSession, isTrustedSession, withLogin } from '../../accounts/sessions/logins.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import type { Visitor } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import { deleteLoginsOfBrowser } from '../../store/logins.js';
import { withVisitor } from '../steps/pending.js';
import type { LoginStep, StepResult } from '../steps/types.js';

/** Makes a browser new again, and signs it out unless it is the visitor's. A match in a new browser may not do this. */
export function forgetBrowser(services: Services, visitor: Visitor, id: string): Promise<void> {
  return withLogin(services, visitor, async (tx) => {
    const browser = (await knownBrowsers(tx)).find((known) => known.id === id);
    if (!browser)
      throw new KeygaitError('not_found', 'This account knows no such browser.', { details: { problem: 'gone' } });
    if (!isTrustedSession(tx)) throw proofRequired();
    if (browser !== tx.browser) await deleteLoginsOfBrowser(tx.db, tx.account.id, id);
    await forgetBrowsers(tx, [browser]);
  });
}

/** Known browsers stay known, but none is remembered any longer. */
export function signOutEverywhere(services: Services, visitor: Visitor): Promise<StepResult> {
  const endAll = async (tx: AccountTransaction): Promise<LoginStep> => {
    endOwnSession(tx);
    await stopRemembering(tx, { keepOwn: false });
    await endOtherSessions(tx);
    tx.emit('signOut', {});
    return { next: 'login' };
  };
  return withLogin(services, visitor, withVisitor(endAll));
}
