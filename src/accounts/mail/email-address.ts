import { domainToASCII, domainToUnicode } from 'node:url';
import * as z from 'zod';
import { findAccountByName, findAccountsByEmail } from '../../store/accounts.js';
import { nameKey } from '../../store/name-key.js';
import type { Account, Db } from '../../store/tables.js';

/** The most that SMTP carries. */
const MAX_EMAIL_LENGTH = 254;

const withDomain = (email: string, convert: (domain: string) => string): string =>
  email.replace(/(?<=@)[\p{L}\p{M}\p{N}.-]+$/u, convert);

/** Names fold `ı` into `i` and `ß` into `ss`. A domain with such a letter is another domain, so it stays as `xn--`. */
function inOwnScript(asciiDomain: string): string {
  const domain = domainToUnicode(asciiDomain);
  return nameKey(domain) === domain ? domain : asciiDomain;
}

/** An email as it is stored and shown, with its domain in lower case and in its own script. Undefined if it is none. */
export function cleanEmail(text: string): string | undefined {
  if (text.length > 2 * MAX_EMAIL_LENGTH) return undefined;
  const ascii = withDomain(text.trim(), domainToASCII);
  const isEmail = ascii.length <= MAX_EMAIL_LENGTH && z.regexes.html5Email.test(ascii);
  return isEmail ? withDomain(ascii, inOwnScript) : undefined;
}

/** The accounts that have this email, verified ones first. Format 1 stored domains in their `xn--` form. */
export async function findByEmail(db: Db, text: string, limit: number): Promise<Account[]> {
  const email = cleanEmail(text);
  return email ? findAccountsByEmail(db, [email, withDomain(email, domainToASCII)], limit) : [];
}

/**
 * The account that an email signs in to. One that was made under `signInWith: 'email'` has it for its name. One from
 * before has a name of its own, and is found by a verified email that no other account shares.
 */
export async function findEmailHolder(db: Db, text: string): Promise<Account | undefined> {
  const named = await findAccountByName(db, cleanEmail(text) ?? text);
  if (named?.emailVerified) return named;
  const verified = (await findByEmail(db, text, 2)).filter(
    ({ emailVerified, source }) => emailVerified && source !== 'app',
  );
  return verified.length === 1 ? verified[0] : named;
}
