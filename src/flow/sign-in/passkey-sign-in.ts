import { notifyOwner } from '../../accounts/mail/send.js';
import type { SignInPolicy } from '../../accounts/policy.js';
import type { Services } from '../../accounts/services.js';
import { type AccountTransaction, withAccount } from '../../accounts/transaction.js';
import type { Visitor } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import { passkeyUnavailable, readAssertion, wrongPasskey } from '../../factors/passkey/answers.js';
import { checkAssertion, type RequestOptions, requestOptions } from '../../factors/passkey/proof.js';
import { findHolder, passkeyId } from '../../factors/passkey/records.js';
import { relyingPartyOf } from '../../factors/passkey/relying-party.js';
import type { Device } from '../../rhythm/index.js';
import { finish } from '../steps/next-step.js';
import { withVisitor } from '../steps/pending.js';
import type { DoneStep, StepResult } from '../steps/types.js';
import { completeSignIn } from './complete-sign-in.js';
import { openSignIn, refuseIfDisabled } from './open-sign-in.js';

/** A passkey meets the strictest policy, and leaves no rhythm to monitor. */
const POLICY: SignInPolicy = { mode: 'enforce', strongProofOnly: true };

/** A challenge that any of the site's passkeys may answer. It names no account, and nothing is stored. */
export function beginPasskeySignIn(services: Services, visitor: Visitor): RequestOptions {
  const party = relyingPartyOf(services.settings, visitor);
  if (!party) throw passkeyUnavailable();
  return requestOptions(services, party, 'sign-in');
}

/** The app may refuse its user for reasons that keygait cannot see, so its own check is never skipped. */
function refuseIfAppChecksPassword({ account }: AccountTransaction): void {
  if (account.passwordHash) return;
  throw new KeygaitError('password_required', 'Sign in the usual way first. You can use your passkey after that.');
}

/** A sign-in with no password. The device has checked its owner's PIN, face or finger, so the passkey is both factors. */
export async function signInWithPasskey(
  services: Services,
  visitor: Visitor,
  { code, device }: { code: string; device?: Device | undefined },
): Promise<StepResult<DoneStep>> {
  const assertion = readAssertion(code);
  const accountId = assertion && (await findHolder(services, passkeyId(assertion.response.userHandle, assertion.id)));
  if (!accountId) throw wrongPasskey();

  const signIn = async (tx: AccountTransaction): Promise<DoneStep> => {
    const spend = await checkAssertion(tx, 'sign-in', assertion);
    if (!spend) {
      tx.emit('signInFailed', { at: 'passkey', address: visitor.ip });
      tx.commitAndRefuse(wrongPasskey());
    }
    refuseIfDisabled(tx);
    refuseIfAppChecksPassword(tx);
    const opened = await openSignIn(tx, { policy: POLICY, passwordHash: null, device, allowance: 'passkey' });
    await spend();
    // Passkeys sync, so one may have reached a device that is not the owner's.
    if (!tx.browser) notifyOwner(tx, 'passkey_used');
    tx.emit('proofGiven', { factor: 'passkey', address: visitor.ip });
    return finish(tx, { warnings: await completeSignIn(tx, opened, 'passkey', { isProved: true }) });
  };
  return withAccount(services, accountId, visitor, withVisitor(signIn), wrongPasskey);
}
