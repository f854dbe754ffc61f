import { isFresh } from '../../accounts/sessions/identity.js';
import { isCopiedSession } from '../../accounts/sessions/logins.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { PROOF_FACTORS } from '../../factors/index.js';
import { hasSavedRecoveryCodes, recoveryCodes, recoveryOffer } from '../../factors/recovery-codes/index.js';

const hasNoProofToGive = (tx: AccountTransaction): boolean =>
  !hasSavedRecoveryCodes(tx) &&
  PROOF_FACTORS.every((factor) => factor === recoveryCodes || !factor.proof.isAvailable(tx));

/**
 * The recovery codes that the owner has yet to save, if this session may see them: it is fresh, or they were made for
 * it. An owner with no other way to become fresh also sees them at later sign-ins in the browser that they were made in.
 */
export function offeredRecoveryCodes(tx: AccountTransaction): string[] | undefined {
  const { login, browser, now } = tx;
  const offer = recoveryOffer(tx);
  if (!offer || !login || isCopiedSession(tx)) return undefined;
  if (isFresh(login, now) || login.at === offer.signInAt) return offer.codes;
  return browser && browser.id === offer.browserId && hasNoProofToGive(tx) ? offer.codes : undefined;
}
