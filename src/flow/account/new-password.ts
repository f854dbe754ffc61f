import { recordChange } from '../../accounts/change-log.js';
import { notifyOwner } from '../../accounts/mail/send.js';
import type { Services } from '../../accounts/services.js';
import { distrustSeenCookies } from '../../accounts/sessions/browsers.js';
import { endOtherSessions } from '../../accounts/sessions/logins.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { KeygaitError } from '../../errors.js';
import { dropPasswordRhythm } from '../../factors/rhythm/index.js';
import { giveBackAllTries } from '../../factors/rhythm/tries.js';
import { clearProofDelays } from '../../factors/strong-proof.js';
import { clearCounts } from '../../store/throttles.js';

export const samePassword = (): KeygaitError =>
  new KeygaitError('same_password', 'That is the password that you have now. Choose a different one.');

/** Gives no hash for the password that the account has already. */
export function hashIfNew({ hashing }: Services, password: string, oldHash: string): Promise<string | undefined> {
  return hashing.run(async (slot) => ((await slot.verify(oldHash, password)) ? undefined : slot.hash(password)));
}

/** Gives back every rhythm try, and lifts the delays for wrong codes and the limits on wrong passwords. */
export async function unlockAccount(tx: AccountTransaction): Promise<void> {
  await giveBackAllTries(tx);
  await clearProofDelays(tx);
  await clearCounts(tx.db, tx.account.id);
}

/** Once the new password is known to be the owner's, whatever guarded against the old one's thief can go. */
export async function confirmNewPassword(tx: AccountTransaction): Promise<void> {
  tx.account.passwordUnconfirmed = 0;
  tx.account.reportedAt = null;
  await unlockAccount(tx);
}

/**
 * A new password has no template, and ends every other session. `passwordHash` is null where the app has changed it.
 * That may have taken only the mailbox, so it gives nothing back until the owner has signed in with it.
 */
export async function replacePassword(tx: AccountTransaction, passwordHash: string | null): Promise<void> {
  const { account } = tx;
  Object.assign(account, { passwordHash, newEmail: null, passwordSetAt: Math.max(tx.now, account.lastAttemptAt) });
  await dropPasswordRhythm(tx);
  await distrustSeenCookies(tx);
  await endOtherSessions(tx);
  await recordChange(tx, { kind: 'password' });
  if (passwordHash) await confirmNewPassword(tx);
  else account.passwordUnconfirmed = 1;
  tx.emit('passwordChanged', {});
  notifyOwner(tx, 'password_changed');
}
