import { type PublicKeyCredentialRequestOptionsJSON, verifyAuthenticationResponse } from '@simplewebauthn/server';
import { decodeClientDataJSON } from '@simplewebauthn/server/helpers';
import type { Services } from '../../accounts/services.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import type { Spend, StrongProof } from '../factor.js';
import { type Assertion, passkeyUnavailable, readAssertion, wrongPasskey } from './answers.js';
import { CHALLENGE_MS, closeChallenge, isChallengeOpen, issueChallenge, type Purpose } from './challenges.js';
import {
  countPasskeys,
  describePasskeys,
  listPasskeys,
  type Passkey,
  savePasskey,
  withThisBrowser,
} from './records.js';
import { originsFor, type RelyingParty, relyingPartyOf } from './relying-party.js';

/** What `navigator.credentials.get` takes, as JSON. */
export type RequestOptions = PublicKeyCredentialRequestOptionsJSON;

export function requestOptions(services: Services, party: RelyingParty, purpose: Purpose): RequestOptions {
  const challenge = issueChallenge(services, purpose);
  return { rpId: party.id, challenge, timeout: CHALLENGE_MS, userVerification: 'required' };
}

/** Checks the origin, the user verification, the counter and the signature. Gives what was signed. */
async function verifySignature(
  { services, visitor }: AccountTransaction,
  { credentialId, publicKey, counter, madeOn }: Passkey,
  assertion: Assertion,
): Promise<{ challenge: string; counter: number } | undefined> {
  try {
    const { challenge } = decodeClientDataJSON(assertion.response.clientDataJSON);
    const { verified, authenticationInfo } = await verifyAuthenticationResponse({
      response: { ...assertion, clientExtensionResults: {} },
      credential: { id: credentialId, publicKey: Buffer.from(publicKey, 'base64url'), counter },
      // The caller checks it, so that a fault of the database is not taken for a wrong answer.
      expectedChallenge: (given) => typeof given === 'string',
      expectedOrigin: originsFor(services.settings, visitor, madeOn),
      expectedRPID: madeOn.id,
      requireUserVerification: true,
    });
    return verified ? { challenge, counter: authenticationInfo.newCounter } : undefined;
  } catch {
    // The library throws for every kind of wrong answer but a wrong signature.
    return undefined;
  }
}

/** If one of the account's passkeys has answered an open challenge, gives a function that uses the answer up. */
export async function checkAssertion(
  tx: AccountTransaction,
  purpose: Purpose,
  assertion: Assertion,
): Promise<Spend | undefined> {
  const passkey = listPasskeys(tx).find(({ credentialId }) => credentialId === assertion.id);
  const signed = passkey && (await verifySignature(tx, passkey, assertion));
  if (!signed || !(await isChallengeOpen(tx, purpose, signed.challenge))) return undefined;
  return async () => {
    await closeChallenge(tx, signed.challenge);
    const browsers = withThisBrowser(tx, passkey.browsers);
    await savePasskey(tx, { ...passkey, counter: signed.counter, lastUsedAt: tx.now, browsers });
  };
}

export const proof: StrongProof = {
  isEffortless: true,
  // Whatever origin the request names: otherwise a thief could make the account seem to have no strong proof.
  isAvailable: (tx) => countPasskeys(tx) > 0,
  longestDelayMs: (answer) => (readAssertion(answer) ? 0 : undefined),
  refusalOf: (answer) => readAssertion(answer) && wrongPasskey(),
  async challenge(tx): Promise<RequestOptions> {
    const party = relyingPartyOf(tx.services.settings, tx.visitor);
    const allowCredentials = party ? describePasskeys(tx, party) : [];
    if (!party || allowCredentials.length === 0) throw passkeyUnavailable();
    return { ...requestOptions(tx.services, party, `proof ${tx.account.id}`), allowCredentials };
  },
  async check(tx, answer) {
    const assertion = readAssertion(answer);
    return assertion && checkAssertion(tx, `proof ${tx.account.id}`, assertion);
  },
  usedSince: (tx, browserId, since) =>
    listPasskeys(tx)
      .filter(({ browsers }) => browsers.some(({ id, at }) => id === browserId && at >= since))
      .map(({ id }) => id),
};
