import { type PublicKeyCredentialCreationOptionsJSON, verifyRegistrationResponse } from '@simplewebauthn/server';
import { decodeAttestationObject, isoCBOR } from '@simplewebauthn/server/helpers';
import type { Services } from '../../accounts/services.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { KeygaitError } from '../../errors.js';
import { nameBrowser } from '../../languages/wording.js';
import { randomId } from '../../store/tokens.js';
import type { Enrolment } from '../factor.js';
import { type Creation, passkeyUnavailable, readCreation } from './answers.js';
import { CHALLENGE_MS } from './challenges.js';
import {
  countPasskeys,
  describePasskeys,
  listPasskeys,
  type Passkey,
  passkeyId,
  savePasskey,
  withThisBrowser,
} from './records.js';
import { type RelyingParty, relyingPartyOf } from './relying-party.js';

const MAX_PASSKEYS = 20;
/** COSE's numbers for ES256, Ed25519 and RS256. */
const ALGORITHMS = [-7, -8, -257];

type NewPasskey = Omit<Passkey, 'createdAt' | 'browsers'>;
type Key = Pick<Passkey, 'credentialId' | 'publicKey' | 'counter'>;

export interface Draft {
  challenge: string;
  made?: NewPasskey;
}

const notAdded = (): KeygaitError =>
  new KeygaitError('passkey_not_added', 'That passkey could not be added. Try again, or use another way.');

/** Authenticators keep this, so it tells nothing of the account. An app's own id may be an email. */
const userHandleOf = ({ store }: Services, accountId: string): string =>
  store.sealer.fingerprint(`passkey user\n${accountId}`);

function creationOptions(
  tx: AccountTransaction,
  party: RelyingParty,
  challenge: string,
): PublicKeyCredentialCreationOptionsJSON {
  const { services, account } = tx;
  return {
    challenge,
    rp: { id: party.id, name: services.settings.siteName },
    user: { id: userHandleOf(services, account.id), name: account.username, displayName: account.username },
    pubKeyCredParams: ALGORITHMS.map((alg) => ({ type: 'public-key', alg })),
    authenticatorSelection: { residentKey: 'required', requireResidentKey: true, userVerification: 'required' },
    excludeCredentials: describePasskeys(tx, party),
    attestation: 'none',
    timeout: CHALLENGE_MS,
  };
}

/** A client may send an attestation unasked. To check one, the library would fetch URLs that its certificates name. */
function withoutAttestation(attestationObject: string): string {
  const authData = decodeAttestationObject(new Uint8Array(Buffer.from(attestationObject, 'base64url'))).get('authData');
  const bare = new Map<string, string | Uint8Array | Map<string, never>>([
    ['fmt', 'none'],
    ['attStmt', new Map<string, never>()],
    ['authData', authData],
  ]);
  return Buffer.from(isoCBOR.encode(bare)).toString('base64url');
}

async function verifyCreation(creation: Creation, party: RelyingParty, challenge: string): Promise<Key | undefined> {
  try {
    const attestationObject = withoutAttestation(creation.response.attestationObject);
    const { registrationInfo } = await verifyRegistrationResponse({
      response: { ...creation, response: { ...creation.response, attestationObject }, clientExtensionResults: {} },
      expectedChallenge: challenge,
      expectedOrigin: party.origin,
      expectedRPID: party.id,
      requireUserVerification: true,
      supportedAlgorithmIDs: ALGORITHMS,
    });
    if (registrationInfo?.credential.id !== creation.id) return undefined;
    const { id, publicKey, counter } = registrationInfo.credential;
    return { credentialId: id, publicKey: Buffer.from(publicKey).toString('base64url'), counter };
  } catch {
    // The library throws for every kind of wrong answer.
    return undefined;
  }
}

export const enrolment: Enrolment<Draft> = {
  isPossible: (tx) =>
    relyingPartyOf(tx.services.settings, tx.visitor) !== undefined && countPasskeys(tx) < MAX_PASSKEYS,
  needsSupport: true,
  // Without an authenticator built in, a passkey takes a second device, so it is a choice and never the default.
  suitsAsDefault: ({ visitor }, { device, wasFilledIn }) =>
    visitor.supports?.includes('built-in-passkey') === true && (device === 'touch' || wasFilledIn),
  // A passkey that this browser has never used may be on a device that is out of reach.
  isLacking: (tx) => !listPasskeys(tx).some(({ browsers }) => browsers.some(({ id }) => id === tx.browser?.id)),
  begin: () => ({ challenge: randomId() }),
  describe(tx, { challenge, made }) {
    const party = relyingPartyOf(tx.services.settings, tx.visitor);
    return { total: 0, remaining: 0, ...(party && !made && { passkey: creationOptions(tx, party, challenge) }) };
  },
  async advance(services, accountId, draft, { code = '', name, visitor }) {
    // A draft that has its passkey may be waiting for the session to be fresh again.
    if (draft.made) return draft;
    const madeOn = relyingPartyOf(services.settings, visitor);
    if (!madeOn) throw passkeyUnavailable();
    const creation = readCreation(code);
    const key = creation && (await verifyCreation(creation, madeOn, draft.challenge));
    if (!key) throw notAdded();
    const id = passkeyId(userHandleOf(services, accountId), key.credentialId);
    const { transports } = creation.response;
    const browser = nameBrowser(services.settings.wordingIn(visitor.language, visitor.request), visitor.agent);
    return { ...draft, made: { ...key, id, transports, madeOn, name: name ?? browser } };
  },
  progress: ({ made }) => (made ? 'complete' : 'empty'),
  async store(tx, draft) {
    const made = draft.made!;
    const held = listPasskeys(tx);
    // A second key under one id would replace the owner's, and a report could not bring that back.
    const isTaken = held.some(({ credentialId }) => credentialId === made.credentialId);
    if (isTaken || held.length >= MAX_PASSKEYS) throw notAdded();
    await savePasskey(tx, { ...made, createdAt: tx.now, browsers: withThisBrowser(tx, []) });
    return { id: made.id };
  },
};
