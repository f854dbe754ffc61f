import { randomInt } from 'node:crypto';
import { canMail, mailThrottle, sendMailOrFail } from '../../accounts/mail/send.js';
import { allowanceOf } from '../../accounts/sessions/browsers.js';
import { enforceLimit } from '../../accounts/throttles.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { isRecent, MINUTE_MS } from '../../time.js';
import { codeField, hashCode } from '../codes.js';
import type { Factor, StrongProof } from '../factor.js';

const DIGITS = 8;
const LASTS_MS = 10 * MINUTE_MS;
/** Mail can come late, so asking again leaves the earlier codes working. */
const MAX_LIVE = 5;

interface MailedCode {
  hash: string;
  to: string;
  credentialVersion: number;
  sentAt: number;
}

const sent = codeField<MailedCode[]>('mailedCodes');

/** A code ends with the account's sessions, and when its email changes. */
function liveCodes(tx: AccountTransaction): MailedCode[] {
  const { email, credentialVersion } = tx.account;
  return (sent.read(tx) ?? []).filter(
    (code) =>
      code.to === email && code.credentialVersion === credentialVersion && isRecent(code.sentAt, LASTS_MS, tx.now),
  );
}

const proof: StrongProof = {
  isMailed: true,
  isAvailable: canMail,
  async challenge(tx) {
    const { services, account } = tx;
    await enforceLimit(services, mailThrottle('code', account.id, await allowanceOf(tx)), tx.db);
    const code = String(randomInt(10 ** DIGITS)).padStart(DIGITS, '0');
    const to = account.email!;
    const added = { hash: hashCode(tx, code), to, credentialVersion: account.credentialVersion, sentAt: tx.now };
    await sent.write(tx, [...liveCodes(tx), added].slice(-MAX_LIVE));
    const { username, language } = account;
    tx.beforeReply(() => sendMailOrFail(services, { kind: 'code', to, username, language, code }));
    return undefined;
  },
  async check(tx, code) {
    const hash = hashCode(tx, code);
    return liveCodes(tx).some((live) => live.hash === hash) ? () => sent.write(tx, undefined) : undefined;
  },
};

/** A code that is mailed on request to the account's verified email. */
export const mailedCode = {
  name: 'mail',
  list: (tx) => (liveCodes(tx).length ? [{ id: '' }] : []),
  remove: (tx) => sent.write(tx, undefined),
  proof,
} as const satisfies Factor;
