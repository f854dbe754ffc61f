// The browser's two prompts, with JSON in and JSON text out.
import type { RequestOptions } from '../../factors/passkey/proof.js';
import type { EnrolStep } from '../../flow/steps/types.js';
import { canUsePasskeys } from './support.js';

const MESSAGES = {
  cancelled: 'No passkey was used.',
  already_added: 'This device already has a passkey for the account.',
  unsupported: 'A passkey cannot be used in this browser, or on this page.',
  failed: 'The device could not use a passkey.',
};

/** Browsers do not tell a prompt that was closed from one that found no passkey, so both are `cancelled`. */
const CODES: Record<string, PasskeyError['code']> = {
  AbortError: 'cancelled',
  NotAllowedError: 'cancelled',
  InvalidStateError: 'already_added',
  NotSupportedError: 'unsupported',
  SecurityError: 'unsupported',
};

/**
 * The browser gave no passkey. A refusal by the server is a `RequestError`.
 *
 * @example
 * if (error instanceof PasskeyError && error.code === 'cancelled') return;
 */
export class PasskeyError extends Error {
  override readonly name = 'PasskeyError';
  readonly code: 'cancelled' | 'already_added' | 'unsupported' | 'failed';

  constructor(code: PasskeyError['code'], options?: ErrorOptions) {
    super(MESSAGES[code], options);
    this.code = code;
  }
}

const toBytes = (base64url: string): Uint8Array<ArrayBuffer> =>
  Uint8Array.from(atob(base64url.replaceAll('-', '+').replaceAll('_', '/')), (byte) => byte.charCodeAt(0));

const toText = (bytes: ArrayBuffer): string =>
  btoa(String.fromCharCode(...new Uint8Array(bytes)))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');

const toDescriptors = (list: RequestOptions['allowCredentials'] = []): PublicKeyCredentialDescriptor[] =>
  list.map((each) => ({ ...each, id: toBytes(each.id) }) as PublicKeyCredentialDescriptor);

async function prompt<Response extends AuthenticatorResponse>(
  open: () => Promise<Credential | null>,
  describe: (response: Response) => object,
): Promise<string> {
  if (!canUsePasskeys()) throw new PasskeyError('unsupported');
  try {
    const { id, type, response } = (await open()) as PublicKeyCredential;
    const parts = { clientDataJSON: toText(response.clientDataJSON), ...describe(response as Response) };
    return JSON.stringify({ id, rawId: id, type, response: parts });
  } catch (cause) {
    throw new PasskeyError(CODES[Object(cause).name] ?? 'failed', { cause });
  }
}

/**
 * Has the browser make a passkey for an `enrol` step, and gives the `code` that finishes the step.
 *
 * @example
 * const step = await client.startEnrol({ factor: 'passkey' });
 * if (step.next === 'enrol') await client.enrol({ code: await createPasskey(step), name: 'Work laptop' });
 */
export async function createPasskey({ passkey }: Pick<EnrolStep, 'passkey'>): Promise<string> {
  if (!passkey) throw new PasskeyError('unsupported');
  const publicKey = {
    ...passkey,
    challenge: toBytes(passkey.challenge),
    user: { ...passkey.user, id: toBytes(passkey.user.id) },
    excludeCredentials: toDescriptors(passkey.excludeCredentials),
  } as PublicKeyCredentialCreationOptions;
  return prompt<AuthenticatorAttestationResponse>(
    () => navigator.credentials.create({ publicKey, signal: takeTurn() }),
    (response) => ({ attestationObject: toText(response.attestationObject), transports: response.getTransports?.() }),
  );
}

/** Has a passkey answer a challenge, and gives the answer as a `code`. */
export function answerChallenge(options: RequestOptions, how: CredentialRequestOptions): Promise<string> {
  const publicKey = {
    ...options,
    challenge: toBytes(options.challenge),
    allowCredentials: toDescriptors(options.allowCredentials),
  } as PublicKeyCredentialRequestOptions;
  return prompt<AuthenticatorAssertionResponse>(
    () => navigator.credentials.get({ ...how, publicKey }),
    ({ authenticatorData, signature, userHandle }) => ({
      authenticatorData: toText(authenticatorData),
      signature: toText(signature),
      userHandle: userHandle && toText(userHandle),
    }),
  );
}

let turn: AbortController | undefined;

/** A page may have one prompt at a time, and autofill counts as one. So each new one ends the one before. */
export function takeTurn(signal?: AbortSignal): AbortSignal {
  turn?.abort();
  const own = new AbortController();
  turn = own;
  if (signal?.aborted) own.abort();
  signal?.addEventListener('abort', () => own.abort(), { signal: own.signal });
  return own.signal;
}
