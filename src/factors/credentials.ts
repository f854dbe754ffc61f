import type { AccountTransaction } from '../accounts/transaction.js';
import type { Credential, Factor } from './factor.js';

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
