import type { AccountTransaction } from '../../accounts/transaction.js';
import type { Credential, Factor } from '../factor.js';
import { enrolment } from './enrolment.js';
import { proof } from './proof.js';
import { listPasskeys, type Passkey, removePasskey, savePasskey } from './records.js';

function describe({ id, name, createdAt, lastUsedAt }: Passkey): Credential {
  return { id, name, updatedAt: createdAt, ...(lastUsedAt && { lastUsedAt }) };
}

/** A key pair that the owner's device or password manager holds (WebAuthn). */
export const passkey = {
  name: 'passkey',
  list: (tx: AccountTransaction): Credential[] => listPasskeys(tx).map(describe),
  remove: removePasskey,
  rename: (tx: AccountTransaction, id: string, name: string): Promise<void> =>
    savePasskey(tx, { ...listPasskeys(tx).find((held) => held.id === id)!, name }),
  proof,
  enrolment,
} as const satisfies Factor;
