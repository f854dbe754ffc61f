import { type AccountTransaction, readRecord, writeRecord } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import { digest } from '../store/tokens.js';

const RECORD = 'codes';

/** One field of the sealed record that the kinds of code share. */
export interface CodeField<Value> {
  read(tx: AccountTransaction): Value | undefined;
  write(tx: AccountTransaction, value: Value | undefined): Promise<void>;
}

export function codeField<Value>(name: string): CodeField<Value> {
  const readAll = (tx: AccountTransaction): Record<string, Value> => readRecord(tx, RECORD) ?? {};
  return {
    read: (tx) => readAll(tx)[name],
    async write(tx, value) {
      const all = readAll(tx);
      if (value !== undefined || name in all) await writeRecord(tx, RECORD, { ...all, [name]: value });
    },
  };
}

const isDigit = (codePoint: number): boolean => /\p{Nd}/u.test(String.fromCodePoint(codePoint));

/** Unicode keeps each script's digits in a run from 0 to 9. */
function asciiDigit(digit: string): string {
  const codePoint = digit.codePointAt(0)!;
  let zero = codePoint;
  while (isDigit(zero - 1)) zero--;
  return String((codePoint - zero) % 10);
}

/** Forgives case, spacing, other scripts' digits, and the letters that are mistaken for 0 and 1. */
export function tidyCode(code: string): string {
  return code
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Nd}/gu, asciiDigit)
    .replace(/[^a-z0-9]/g, '')
    .replaceAll('o', '0')
    .replace(/[il]/g, '1');
}

export const hashCode = (tx: AccountTransaction, code: string): string => digest(`${tx.account.id}\n${tidyCode(code)}`);

export const wrongCode = (): KeygaitError =>
  new KeygaitError('invalid_code', 'That code is not right, or has been used already.');
