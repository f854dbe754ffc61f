import { Secret, TOTP, URI } from 'otpauth';
import { renderSVG } from 'uqr';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { KeygaitError } from '../../errors.js';
import { codeField, tidyCode, wrongCode } from '../codes.js';
import type { Enrolment, EnrolmentDetails, Factor, StrongProof } from '../factor.js';

const PERIOD_SECONDS = 30;
/** 160 bits, as RFC 4226 advises. */
const SECRET_BYTES = 20;
/** Many apps have given out secrets of 80 bits. */
const LEAST_SECRET_BYTES = 10;
/** Time steps that the app's clock may be off by, either way. */
const DRIFT = 1;
/** A used step further ahead than this was stored by a wrong clock, and must not hold back today's codes. */
const MOST_STEPS_AHEAD = 10;

export interface Authenticator {
  /** In base 32. */
  secret: string;
  /** The time step of the last code that was used, or 0. */
  lastStep: number;
}

const stored = codeField<Authenticator>('authenticator');

export const hasAuthenticator = (tx: AccountTransaction): boolean => stored.read(tx) !== undefined;

function parseOrUndefined(uri: string): TOTP | undefined {
  try {
    const parsed = URI.parse(uri);
    return parsed instanceof TOTP ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** An authenticator that was set up elsewhere, from its secret in base 32 or its `otpauth://` URI. */
export function parseAuthenticator(given: string): Authenticator {
  const text = String(given).trim();
  const totp = parseOrUndefined(
    /^otpauth:/i.test(text) ? text : `otpauth://totp/app?secret=${encodeURIComponent(text.replace(/[\s=-]/g, ''))}`,
  );
  // The message never repeats the secret, since it may be logged.
  if (typeof given !== 'string' || !totp || totp.secret.bytes.length < LEAST_SECRET_BYTES) {
    throw new KeygaitError(
      'invalid_request',
      'An authenticator secret is 16 or more characters of base 32 (A to Z, 2 to 7), or an otpauth://totp URI.',
    );
  }
  if (totp.algorithm !== 'SHA1' || totp.digits !== 6 || totp.period !== PERIOD_SECONDS) {
    throw new KeygaitError('invalid_request', 'An authenticator must give 6 digits every 30 seconds, with SHA-1.');
  }
  return { secret: totp.secret.base32, lastStep: 0 };
}

/** The time step of which `code` is the code, unless that step or a later one has been used. */
function unusedStepOf({ secret, lastStep }: Authenticator, code: string, now: number): number | undefined {
  const totp = new TOTP({ secret, period: PERIOD_SECONDS });
  const drift = totp.validate({ token: tidyCode(code), timestamp: now, window: DRIFT });
  if (drift === null) return undefined;
  const step = totp.counter({ timestamp: now }) + drift;
  return step > lastStep || step < lastStep - MOST_STEPS_AHEAD ? step : undefined;
}

function describeSecret(secret: string, issuer: string, label: string): NonNullable<EnrolmentDetails['authenticator']> {
  // The colon parts issuer from label in the URI, and a long label makes the picture too dense to scan.
  const tidy = (text: string): string => [...text.replaceAll(':', ' ')].slice(0, 64).join('');
  const uri = new TOTP({ secret, issuer: tidy(issuer), label: tidy(label), period: PERIOD_SECONDS }).toString();
  const picture = Buffer.from(renderSVG(uri, { border: 4 })).toString('base64');
  return { secret, uri, qr: `data:image/svg+xml;base64,${picture}` };
}

const proof: StrongProof = {
  isAvailable: hasAuthenticator,
  async check(tx, code) {
    const own = stored.read(tx)!;
    const lastStep = unusedStepOf(own, code, tx.now);
    return lastStep ? () => stored.write(tx, { ...own, lastStep }) : undefined;
  },
};

const enrolment: Enrolment<Authenticator> = {
  isPossible: () => true,
  isLacking: (tx) => !hasAuthenticator(tx),
  begin: () => ({ secret: new Secret({ size: SECRET_BYTES }).base32, lastStep: 0 }),
  describe: ({ services, account }, { secret }) => ({
    total: 0,
    remaining: 0,
    authenticator: describeSecret(secret, services.settings.siteName, account.username),
  }),
  async advance({ settings }, _accountId, draft, { code = '' }) {
    // A draft that has had its code may be waiting for the session to be fresh again.
    const lastStep = draft.lastStep || unusedStepOf(draft, code, settings.now());
    if (!lastStep) throw wrongCode();
    return { ...draft, lastStep };
  },
  progress: ({ lastStep }) => (lastStep ? 'complete' : 'empty'),
  async store(tx, draft) {
    await stored.write(tx, draft);
    return { id: '' };
  },
};

/** An app that shows time-based codes (TOTP, RFC 6238). */
export const authenticator = {
  name: 'authenticator',
  list: (tx) => (hasAuthenticator(tx) ? [{ id: '' }] : []),
  remove: (tx) => stored.write(tx, undefined),
  proof,
  enrolment,
} as const satisfies Factor;
