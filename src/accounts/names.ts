import { KeygaitError } from '../errors.js';
import type { User } from '../flow/steps.js';
import type { Account } from '../store/tables.js';

export const MAX_NAME_LENGTH = 254;

/** The form in which two names are compared: case, width, ligatures, spacing and invisible characters folded away. */
export function nameKey(username: string): string {
  const visible = username.normalize('NFKC').replace(/\p{Default_Ignorable_Code_Point}/gu, '');
  return visible.toLowerCase().toUpperCase().toLowerCase().normalize('NFKC').trim().replace(/\s+/g, ' ');
}

/** The key of an account that the app signs in itself. No name has it, since `nameKey` leaves no tab. */
export const appKey = (id: string): string => `app\t${id}`;

/** A new name as it will be shown. */
export function cleanName(username: string): string {
  const name = username.normalize('NFC').trim();
  const { length } = nameKey(name);
  if (
    !length ||
    Math.max(length, name.length) > MAX_NAME_LENGTH ||
    /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/u.test(name)
  ) {
    throw new KeygaitError('invalid_request', `A username is 1 to ${MAX_NAME_LENGTH} visible characters.`);
  }
  return name;
}

export function userOf({ id, username, email, roles }: Pick<Account, keyof User>): User {
  return { id, username, email, roles: JSON.parse(roles) };
}
