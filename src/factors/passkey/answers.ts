import * as z from 'zod';
import { KeygaitError } from '../../errors.js';

/** WebAuthn allows a credential id of 1,023 bytes. */
const MAX_ID_LENGTH = 1364;
const TRANSPORTS = ['ble', 'hybrid', 'internal', 'nfc', 'usb'] as const;

const binary = z.string().regex(/^[\w-]+$/);
const id = binary.max(MAX_ID_LENGTH);
const credential = z.object({ id, rawId: id, type: z.literal('public-key') });

const assertion = credential.extend({
  response: z.object({
    clientDataJSON: binary,
    authenticatorData: binary,
    signature: binary,
    userHandle: z.string().catch(''),
  }),
});

const creation = credential.extend({
  response: z.object({
    clientDataJSON: binary,
    attestationObject: binary,
    transports: z
      .array(z.unknown())
      .catch([])
      .transform((given) => TRANSPORTS.filter((known) => given.includes(known))),
  }),
});

/** What `navigator.credentials.get` gave. */
export type Assertion = z.output<typeof assertion>;
/** What `navigator.credentials.create` gave. */
export type Creation = z.output<typeof creation>;

function read<T>(schema: z.ZodType<T>, answer: string): T | undefined {
  try {
    return schema.parse(JSON.parse(answer));
  } catch {
    return undefined;
  }
}

export const readAssertion = (answer: string): Assertion | undefined => read(assertion, answer);
export const readCreation = (answer: string): Creation | undefined => read(creation, answer);

export const wrongPasskey = (): KeygaitError =>
  new KeygaitError(
    'invalid_passkey',
    'That passkey was not accepted. It may have been removed from the account. Try again, or use another way.',
  );

export const passkeyUnavailable = (): KeygaitError =>
  new KeygaitError('passkey_unavailable', 'A passkey cannot be used here. Use another way.');
