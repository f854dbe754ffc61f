import type { AuthenticatorTransport, PublicKeyCredentialDescriptorJSON } from '@simplewebauthn/server';
import type { Services } from '../../accounts/services.js';
import { currentBrowserId } from '../../accounts/sessions/browsers.js';
import { type AccountTransaction, readRecord, writeRecord } from '../../accounts/transaction.js';
import { oldestSecrets } from '../../store/secrets.js';
import { digest } from '../../store/tokens.js';
import type { RelyingParty } from './relying-party.js';

const PREFIX = 'passkey:';
const BROWSERS_KEPT = 20;

/** One passkey, stored as a sealed value of its own. Binary values are in base64url. */
export interface Passkey {
  /** keygait's own id for it: see `passkeyId`. */
  id: string;
  credentialId: string;
  publicKey: string;
  /** The authenticator's count of its signatures. Passkeys that sync leave it at 0. */
  counter: number;
  transports: AuthenticatorTransport[];
  madeOn: RelyingParty;
  name: string;
  createdAt: number;
  lastUsedAt?: number;
  /** The browsers that it was last made or used in, and when. Newest first. */
  browsers: { id: string; at: number }[];
}

/**
 * An authenticator chooses its credential's id, so someone could claim another person's. With the user handle, which
 * the server chooses, it is unique.
 */
export const passkeyId = (userHandle: string, credentialId: string): string => digest(`${userHandle}\n${credentialId}`);

/** Oldest first. */
export function listPasskeys(tx: AccountTransaction): Passkey[] {
  const names = tx.secrets.names().filter((name) => name.startsWith(PREFIX));
  return names.map((name) => readRecord<Passkey>(tx, name)!).sort((a, b) => a.createdAt - b.createdAt);
}

export const countPasskeys = (tx: AccountTransaction): number =>
  tx.secrets.names().filter((name) => name.startsWith(PREFIX)).length;

export const savePasskey = (tx: AccountTransaction, passkey: Passkey): Promise<void> =>
  writeRecord(tx, PREFIX + passkey.id, passkey);

export const removePasskey = (tx: AccountTransaction, id: string): Promise<void> => tx.secrets.remove([PREFIX + id]);

/** The id of the account that holds a passkey. */
export async function findHolder({ store }: Services, id: string): Promise<string | undefined> {
  return (await oldestSecrets(store.reader, PREFIX + id, 1))[0]?.accountId;
}

/** A passkey's `browsers`, with the visitor's at the front. */
export function withThisBrowser(tx: AccountTransaction, browsers: Passkey['browsers']): Passkey['browsers'] {
  const id = currentBrowserId(tx);
  // Sign-ins in one millisecond are given later ones, and a use must not seem older than its sign-in.
  const at = Math.max(tx.now, tx.account.lastAttemptAt);
  return [{ id, at }, ...browsers.filter((other) => other.id !== id)].slice(0, BROWSERS_KEPT);
}

/** The account's passkeys for one relying party, as a browser is told of them. */
export function describePasskeys(tx: AccountTransaction, party: RelyingParty): PublicKeyCredentialDescriptorJSON[] {
  return listPasskeys(tx)
    .filter(({ madeOn }) => madeOn.id === party.id)
    .map(({ credentialId, transports }) => ({ type: 'public-key', id: credentialId, transports }));
}
