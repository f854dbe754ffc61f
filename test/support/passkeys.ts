import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { isoCBOR } from '@simplewebauthn/server/helpers';

const FLAGS = { present: 0x01, verified: 0x04, hasKey: 0x40 };
const sha256 = (data) => createHash('sha256').update(data).digest();
const text = (bytes) => Buffer.from(bytes).toString('base64url');
const bytes = (base64url) => new Uint8Array(Buffer.from(base64url, 'base64url'));

/**
 * One ES256 passkey in software, with the browser's part too. `create` and `get` take the server's options and give
 * the text for `code`. Their second argument overrides what a real one would say: `origin`, `rpId`, `verified`,
 * `counter`, `userHandle` or `attestation`. With `counts: false` its counter stays at 0, as that of a synced one does.
 */
export function softwarePasskey(origin, { counts = true, id = text(randomBytes(16)) } = {}) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const state = { counter: 0, userHandle: '' };

  function signedParts(type, challenge, given, flags = 0) {
    const head = Buffer.alloc(5);
    head.writeUInt8(flags | FLAGS.present | (given.verified === false ? 0 : FLAGS.verified));
    head.writeUInt32BE(given.counter ?? (counts ? ++state.counter : 0), 1);
    const clientData = Buffer.from(JSON.stringify({ type, challenge, origin: given.origin ?? origin }));
    return { clientData, authData: Buffer.concat([sha256(given.rpId), head]) };
  }
  const answer = (response) => JSON.stringify({ id, rawId: id, type: 'public-key', response });

  return {
    id,
    create({ challenge, rp, user }, given = {}) {
      state.userHandle = user.id;
      const { clientData, authData } = signedParts(
        'webauthn.create',
        challenge,
        { rpId: rp.id, ...given },
        FLAGS.hasKey,
      );
      const { x, y } = publicKey.export({ format: 'jwk' });
      const coseKey = new Map().set(1, 2).set(3, -7).set(-1, 1).set(-2, bytes(x)).set(-3, bytes(y));
      const idLength = Buffer.alloc(2);
      idLength.writeUInt16BE(bytes(id).length);
      const withKey = Buffer.concat([authData, Buffer.alloc(16), idLength, bytes(id), isoCBOR.encode(coseKey)]);
      const attestation = { fmt: 'none', attStmt: new Map(), ...given.attestation, authData: new Uint8Array(withKey) };
      const attestationObject = text(isoCBOR.encode(new Map(Object.entries(attestation))));
      return answer({ clientDataJSON: text(clientData), attestationObject, transports: ['internal'] });
    },
    get({ challenge, rpId }, given = {}) {
      const { clientData, authData } = signedParts('webauthn.get', challenge, { rpId, ...given });
      return answer({
        clientDataJSON: text(clientData),
        authenticatorData: text(authData),
        signature: text(sign('sha256', Buffer.concat([authData, sha256(clientData)]), privateKey)),
        userHandle: given.userHandle ?? state.userHandle,
      });
    },
  };
}

/** Makes a passkey at the enrolment or offer under way, or with `password` from the account page. */
export async function enrolPasskey(site, client, { password, name, key = softwarePasskey(site.url) } = {}) {
  const start = password ? '/account/factors/add' : '/enrol/start';
  const { passkey } = (await client.post(start, { factor: 'passkey', password }).expect(200)).body;
  const { body: done } = await client.post('/enrol', { code: key.create(passkey), name }).expect(200);

  /** A `code` for the sign-in or session of `from`, or for the reset link whose `token` is given. */
  async function code(from = client, { token, ...given } = {}) {
    return key.get((await from.post('/challenge', { factor: 'passkey', token }).expect(200)).body, given);
  }
  /** Signs in with no password, and gives the reply. */
  async function signIn(from, given = {}) {
    const { body } = await from.post('/login/passkey/challenge').expect(200);
    return from.post('/login/passkey', { code: key.get(body, given) });
  }
  return { key, done, code, signIn };
}
