import { Secret, TOTP } from 'otpauth';
import { renderSVG } from 'uqr';
import type { EnrolStep } from '../../flow/steps.js';

const PERIOD_SECONDS = 30;

/** 160 bits, as RFC 4226 advises. */
export const newAuthenticatorSecret = (): string => new Secret({ size: 20 }).base32;

/** The time step of which `code` is the code, allowing one step of drift either way. */
export function stepOfCode(secret: string, code: string, now: number): number | undefined {
  const totp = new TOTP({ secret, period: PERIOD_SECONDS });
  const drift = totp.validate({ token: code, timestamp: now, window: 1 });
  return drift === null ? undefined : totp.counter({ timestamp: now }) + drift;
}

export function describeAuthenticator(
  secret: string,
  issuer: string,
  label: string,
): EnrolStep['authenticator'] & object {
  // The colon parts issuer from label in the address, and a long label makes the picture too dense to scan.
  const tidy = (text: string): string => [...text.replaceAll(':', ' ')].slice(0, 64).join('');
  const uri = new TOTP({ secret, issuer: tidy(issuer), label: tidy(label), period: PERIOD_SECONDS }).toString();
  return {
    secret,
    uri,
    qr: `data:image/svg+xml;base64,${Buffer.from(renderSVG(uri, { border: 4 })).toString('base64')}`,
  };
}
