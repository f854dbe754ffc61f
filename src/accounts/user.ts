import { KeygaitError } from '../errors.js';
import { nameKey } from '../store/name-key.js';
import type { Account } from '../store/tables.js';

export const MAX_NAME_LENGTH = 254;

export interface User {
  id: string;
  username: string;
  email: string | null;
  /** Whether the user has shown that they read the mail that is sent to `email`. */
  emailVerified: boolean;
  roles: string[];
}

export function userOf({ id, username, email, emailVerified, roles }: Pick<Account, keyof User>): User {
  return { id, username, email, emailVerified: emailVerified === 1, roles: JSON.parse(roles) };
}

/** A new name as it will be shown. */
export function cleanName(username: string): string {
  const name = username.normalize('NFC').trim();
  const { length } = nameKey(name);
  const hasControls = /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/u.test(name);
  if (!length || Math.max(length, name.length) > MAX_NAME_LENGTH || hasControls) {
    throw new KeygaitError('invalid_request', `A username is 1 to ${MAX_NAME_LENGTH} visible characters.`, {
      details: { field: 'username' },
    });
  }
  return name;
}

export function checkRole(role: string): string {
  if (typeof role === 'string' && /^[\w.:-]{1,64}$/.test(role)) return role;
  throw new KeygaitError('invalid_request', 'A role is 1 to 64 letters, digits or any of . : _ -');
}
