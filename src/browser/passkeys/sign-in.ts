import type { RequestOptions } from '../../factors/passkey/proof.js';
import type { Step } from '../../flow/steps/types.js';
import type { Client } from '../client.js';
import { guessDevice } from '../strokes.js';
import { answerChallenge, PasskeyError, takeTurn } from './prompts.js';
import { canUsePasskeys } from './support.js';

/** A challenge lasts 10 minutes, and a sign-in page may stay open for longer. */
const RENEW_MS = 5 * 60_000;
/** Timers stop while a computer sleeps, so the clock is looked at instead. */
const LOOK_EVERY_MS = 1000;

export interface PasskeySignInOptions {
  /** Show no prompt, and wait until a passkey is picked from the list of a field with `autocomplete="username webauthn"`. */
  autofill?: boolean;
  signal?: AbortSignal;
}

export const signInChallenge = (client: Client): Promise<RequestOptions> => client.post('/login/passkey/challenge');

/** Gives nothing if the challenge grew old first. */
async function waitForAutofill(options: RequestOptions, turn: AbortSignal): Promise<string | undefined> {
  if (turn.aborted) throw new PasskeyError('cancelled');
  const renewAt = Date.now() + RENEW_MS;
  const waiting = new AbortController();
  const timer = setInterval(() => Date.now() > renewAt && waiting.abort(), LOOK_EVERY_MS);
  turn.addEventListener('abort', () => waiting.abort(), { signal: waiting.signal });
  try {
    return await answerChallenge(options, { mediation: 'conditional', signal: waiting.signal });
  } catch (error) {
    if (waiting.signal.aborted && !turn.aborted) return undefined;
    throw error;
  } finally {
    clearInterval(timer);
  }
}

/** The `code` for `POST /login/passkey`. `challenge` asks the server for one. */
export async function signInCode(
  challenge: () => Promise<RequestOptions>,
  { autofill, signal }: PasskeySignInOptions = {},
): Promise<string> {
  if (!canUsePasskeys()) throw new PasskeyError('unsupported');
  const turn = takeTurn(signal);
  if (!autofill) return answerChallenge(await challenge(), { signal: turn });
  if (!(await PublicKeyCredential.isConditionalMediationAvailable?.())) throw new PasskeyError('unsupported');
  for (;;) {
    const code = await waitForAutofill(await challenge(), turn);
    if (code) return code;
  }
}

/**
 * Signs in with a passkey and no password.
 *
 * @example
 * button.onclick = async () => show(await signInWithPasskey(client));
 * signInWithPasskey(client, { autofill: true }).then(show, () => {});
 */
export async function signInWithPasskey(client: Client, options: PasskeySignInOptions = {}): Promise<Step> {
  const code = await signInCode(() => signInChallenge(client), options);
  return client.post('/login/passkey', { code, device: guessDevice() });
}

/**
 * Asks for a passkey, and gives a `code` for any route that takes a strong proof. A reset needs its link's `token`.
 *
 * @example
 * if (step.codes.includes('passkey')) await client.verify({ code: await passkeyCode(client) });
 */
export async function passkeyCode(client: Client, { token }: { token?: string | undefined } = {}): Promise<string> {
  const options = await client.post<RequestOptions>('/challenge', { factor: 'passkey', token });
  return answerChallenge(options, { signal: takeTurn() });
}
