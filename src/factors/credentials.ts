import { recordChange } from '../accounts/change-log.js';
import type { AccountTransaction } from '../accounts/transaction.js';
import type { Credential, Factor } from './factor.js';

/** Notes where a credential came from, so that a report can undo it, and tells the app. */
export async function announceAdded(tx: AccountTransaction, factor: string, { id, device }: Credential): Promise<void> {
  await recordChange(tx, { kind: 'added', factor, id });
  tx.emit('factorAdded', { factor, ...(device && { device }) });
}

/** Removes these credentials, or all that the account holds of the factor. */
export async function removeCredentials(
  tx: AccountTransaction,
  factor: Factor,
  credentials: Credential[] = factor.list(tx),
): Promise<void> {
  for (const { id, device } of credentials) {
    await factor.remove(tx, id);
    if (factor.enrolment) tx.emit('factorRemoved', { factor: factor.name, ...(device && { device }) });
  }
}
