import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { KeygaitError } from '../errors.js';

/** A sealed value is: format (1 byte), key id (4), nonce (12), AES-256-GCM ciphertext, tag (16). */
const FORMAT = 1;
const HEAD = 5;
const NONCE = 12;
const TAG = 16;

export interface Sealer {
  /** `place` names the account and the field, so that a value moved to another row does not open. */
  seal(associatedData: string, plain: Uint8Array): Buffer;
  open(associatedData: string, sealed: Uint8Array): Buffer;
  /** Whether the newest secret sealed it. */
  isCurrent(sealed: Uint8Array): boolean;
  /** A hash of guessable text that cannot be searched without the newest secret. */
  fingerprint(text: string): string;
}

/** Gives each use of a secret a key of its own. */
export function deriveKey(secret: string, purpose: string, bytes = 32): Buffer {
  return Buffer.from(hkdfSync('sha256', secret, 'keygait', purpose, bytes));
}

/** Seals with the first secret, and opens with any. */
export function createSealer(secrets: readonly string[]): Sealer {
  const keys = secrets.map((secret) => ({
    head: Buffer.concat([Buffer.of(FORMAT), deriveKey(secret, 'key id', HEAD - 1)]),
    key: deriveKey(secret, 'seal'),
  }));
  const newest = keys[0]!;
  const fingerprintKey = deriveKey(secrets[0]!, 'fingerprint');

  return {
    seal(associatedData, plain) {
      const nonce = randomBytes(NONCE);
      const cipher = createCipheriv('aes-256-gcm', newest.key, nonce).setAAD(Buffer.from(associatedData));
      return Buffer.concat([newest.head, nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
    },
    open(associatedData, sealed) {
      const found = keys.find(({ head }) => head.equals(sealed.subarray(0, HEAD)));
      if (!found) {
        throw new KeygaitError(
          'wrong_secret',
          'Stored data was sealed with another secret. Add the old secret to the list, after the new one.',
        );
      }
      try {
        const nonce = sealed.subarray(HEAD, HEAD + NONCE);
        const decipher = createDecipheriv('aes-256-gcm', found.key, nonce, { authTagLength: TAG });
        decipher.setAAD(Buffer.from(associatedData)).setAuthTag(sealed.subarray(-TAG));
        return Buffer.concat([decipher.update(sealed.subarray(HEAD + NONCE, -TAG)), decipher.final()]);
      } catch (cause) {
        throw new KeygaitError('damaged_template', "Some of this account's sealed data is damaged.", { cause });
      }
    },
    isCurrent: (sealed) => newest.head.equals(sealed.subarray(0, HEAD)),
    fingerprint: (text) => createHmac('sha256', fingerprintKey).update(text).digest('base64url'),
  };
}
