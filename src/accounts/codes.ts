import { randomInt } from 'node:crypto';
import { KeygaitError } from '../errors.js';
import { stepOfCode } from '../factors/authenticator/index.js';
import type { CodeKind } from '../flow/steps.js';
import { digest } from '../store/tokens.js';
import { canMail } from './mail.js';
import { HOUR_MS, MINUTE_MS } from './services.js';
import { isFamiliar, tooManyRequests } from './throttles.js';
import { type AccountTransaction, readRecord, writeRecord } from './transaction.js';

const RECOVERY_CODES = 10;
const RENEW_AT = 2;
/** Crockford's base 32, which has no look-alikes. 16 characters are 80 bits. */
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
const MAILED_DIGITS = 8;
const MAILED_CODE_MS = 10 * MINUTE_MS;

const FREE_TRIES = 5;
const FIRST_DELAY_MS = 30_000;
const LONGEST_DELAY_MS = 24 * HOUR_MS;
/** Recovery codes are too long to guess, so most of a long delay is open to them: a guesser cannot keep the owner out. */
const LONGEST_RECOVERY_DELAY_MS = 15 * MINUTE_MS;

/** Tries from places that the owner has signed in from are counted apart, so that a stranger cannot use them up. */
type Lane = 'familiar' | 'strange';

interface Codes {
  /** Hashes of the unused recovery codes. */
  recovery: string[];
  authenticator?: { secret: string; lastStep: number } | undefined;
  mailed?: { hash: string; epoch: number; expiresAt: number } | undefined;
  failures: Partial<Record<Lane, { count: number; lastAt: number }>>;
}

const readCodes = (work: AccountTransaction): Codes =>
  readRecord<Codes>(work, 'codes') ?? { recovery: [], failures: {} };

export const changeCodes = (work: AccountTransaction, changes: Partial<Codes>): Promise<void> =>
  writeRecord(work, 'codes', { ...readCodes(work), ...changes });

export const hasAuthenticator = (work: AccountTransaction): boolean => readCodes(work).authenticator !== undefined;
export const recoveryCodesLeft = (work: AccountTransaction): number => readCodes(work).recovery.length;

/** Forgives case, spacing and the letters that are mistaken for 0 and 1. */
export function tidyCode(code: string): string {
  return code
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '')
    .replaceAll('o', '0')
    .replace(/[il]/g, '1');
}

const hashOf = (work: AccountTransaction, code: string): string => digest(`${work.account.id}\n${tidyCode(code)}`);

export function codeKinds(work: AccountTransaction): CodeKind[] {
  const { authenticator, recovery } = readCodes(work);
  const has: Record<CodeKind, unknown> = { authenticator, mail: canMail(work), recovery: recovery.length };
  return (Object.keys(has) as CodeKind[]).filter((kind) => has[kind]);
}

/** Replaces the set. The codes themselves are given once, here. */
export async function issueRecoveryCodes(work: AccountTransaction): Promise<string[]> {
  const group = (): string => Array.from({ length: 4 }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
  const codes = Array.from({ length: RECOVERY_CODES }, () => Array.from({ length: 4 }, group).join('-'));
  await changeCodes(work, { recovery: codes.map((code) => hashOf(work, code)) });
  return codes;
}

export const isShortOfCodes = (work: AccountTransaction): boolean => recoveryCodesLeft(work) <= RENEW_AT;

export async function renewRecoveryCodes(work: AccountTransaction): Promise<string[] | undefined> {
  return isShortOfCodes(work) ? issueRecoveryCodes(work) : undefined;
}

/** Replaces any earlier mailed code. */
export async function issueMailedCode(work: AccountTransaction): Promise<string> {
  const code = String(randomInt(10 ** MAILED_DIGITS)).padStart(MAILED_DIGITS, '0');
  const mailed = { hash: hashOf(work, code), epoch: work.account.epoch, expiresAt: work.now + MAILED_CODE_MS };
  await changeCodes(work, { mailed });
  return code;
}

/** What using up `code` changes, or `undefined` if it is not a code of this account's. */
function redeem(work: AccountTransaction, code: string, allowMailed: boolean): Partial<Codes> | undefined {
  const { recovery, authenticator, mailed } = readCodes(work);
  const hash = hashOf(work, code);
  if (recovery.includes(hash)) return { recovery: recovery.filter((other) => other !== hash) };
  if (allowMailed && mailed?.hash === hash && mailed.epoch === work.account.epoch && mailed.expiresAt > work.now) {
    return { mailed: undefined };
  }
  const step = authenticator && stepOfCode(authenticator.secret, tidyCode(code), work.now);
  return step && step > authenticator.lastStep ? { authenticator: { ...authenticator, lastStep: step } } : undefined;
}

export const wrongCode = (): KeygaitError =>
  new KeygaitError('invalid_code', 'That code is not right, or has been used already.');

function delayAfter(failures: number): number {
  return failures < FREE_TRIES ? 0 : Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** (failures - FREE_TRIES));
}

/** Uses up a code, or counts the failure and refuses. It must come before any other change of the work. */
export async function spendCode(work: AccountTransaction, code: string, { allowMailed = true } = {}): Promise<void> {
  const lane: Lane = (await isFamiliar(work)) ? 'familiar' : 'strange';
  const { failures } = readCodes(work);
  const { count, lastAt } = failures[lane] ?? { count: 0, lastAt: 0 };
  const waitMs = lastAt + delayAfter(count) - work.now;
  const redeemed = redeem(work, code, allowMailed);

  if (count >= FREE_TRIES && waitMs > 0) {
    if (redeemed?.recovery && work.now - lastAt >= LONGEST_RECOVERY_DELAY_MS) return changeCodes(work, redeemed);
    const isRecovery = tidyCode(code).length > MAILED_DIGITS && work.now - lastAt < LONGEST_RECOVERY_DELAY_MS;
    throw tooManyRequests(isRecovery ? Math.min(waitMs, lastAt + LONGEST_RECOVERY_DELAY_MS - work.now) : waitMs);
  }
  // Only this lane is cleared: the owner's sign-ins must not hand a guesser elsewhere fresh tries.
  if (redeemed) return changeCodes(work, { ...redeemed, failures: { ...failures, [lane]: undefined } });

  await changeCodes(work, { failures: { ...failures, [lane]: { count: count + 1, lastAt: work.now } } });
  work.emit('signInFailed', { at: 'code', address: work.visitor.address });
  work.refuse(wrongCode());
}
