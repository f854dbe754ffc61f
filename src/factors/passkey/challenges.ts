import { timingSafeEqual } from 'node:crypto';
import type { Services } from '../../accounts/services.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { digest, findToken, randomId, storeToken } from '../../store/tokens.js';
import { CLOCK_SKEW_MS, isRecent, MINUTE_MS } from '../../time.js';

export const CHALLENGE_MS = 10 * MINUTE_MS;

/** What a challenge may be answered for: a sign-in to any account with no password, or a proof for one account. */
export type Purpose = 'sign-in' | `proof ${string}`;

function sign({ store }: Services, purpose: Purpose, issuedAt: number, nonce: string): string {
  const signature = store.sealer.fingerprint(`passkey challenge\n${purpose}\n${issuedAt}\n${nonce}`);
  return Buffer.from(`${issuedAt}.${nonce}.${signature}`).toString('base64url');
}

/** A challenge carries its own time and signature, so that asking for one stores nothing. */
export const issueChallenge = (services: Services, purpose: Purpose): string =>
  sign(services, purpose, services.settings.now(), randomId());

/** Whether this site issued the challenge, lately and for this purpose, and it has not been answered. */
export async function isChallengeOpen(tx: AccountTransaction, purpose: Purpose, challenge: string): Promise<boolean> {
  const [issuedAt, nonce = ''] = Buffer.from(challenge, 'base64url').toString().split('.');
  const expected = sign(tx.services, purpose, Number(issuedAt), nonce);
  const hash = digest(challenge);
  if (!timingSafeEqual(Buffer.from(hash), Buffer.from(digest(expected)))) return false;
  return isRecent(Number(issuedAt), CHALLENGE_MS, tx.now) && !(await findToken(tx.db, ['answered'], hash, tx.now));
}

/** Only a right answer leads here. The row is kept until no server's clock could still take the challenge. */
export async function closeChallenge({ db, now }: AccountTransaction, challenge: string): Promise<void> {
  const expiresAt = now + CHALLENGE_MS + 2 * CLOCK_SKEW_MS;
  const ofNobody = { accountId: null, credentialVersion: null, data: '' };
  await storeToken(db, { hash: digest(challenge), kind: 'answered', expiresAt, ...ofNobody });
}
