// Which heading means what in a file of users, and how a row's cells make one user.

import type { ImportedUser } from '../../accounts/import.js';
import { adoptHash, type BareScryptMaker, joinSalt } from '../../accounts/passwords/foreign-hashes.js';
import { cleanName } from '../../accounts/user.js';
import {
  DISABLED_WORDS,
  isMissing,
  namesDisabledStatus,
  readEmail,
  readFlag,
  readId,
  readIsFuture,
  readRoles,
  readStatus,
  readText,
  refuse,
} from './import-values.js';

/** Headings are compared in lower case, without spaces or punctuation. A file has one column for each of these. */
const SINGLE_FIELDS = {
  id: /^(id|userid|uid)$/,
  username: /^(username|login|userlogin)$/,
  email: /^(email|emailaddress|mail|useremail)$/,
  hash: /^(passwordhash|hash|password|hashedpassword|encryptedpassword|passworddigest|userpass)$/,
  salt: /^(password)?salt$/,
  roles: /^roles?$/,
};

/** A file may have several columns for each of these, such as `banned` and `deleted_at`. */
const STATE_FIELDS = {
  emailVerified: /^(is)?e?mail(address)?(is)?(verified|confirmed)(at|on|date)?$/,
  verified: /^(is)?(verified|confirmed)(at|on|date)?$/,
  disabled: new RegExp(`^(is)?(account|user)?(${DISABLED_WORDS}|lockedout)(at|on|date)?$`),
  disabledUntil: new RegExp(`^((${DISABLED_WORDS})(until|till)|lockoutend(dateutc)?)$`),
  active: /^(is)?(account|user)?(active|enabled|nonlocked)$/,
  status: /^(account|user)?status$/,
  state: /^(account|user)?state$/,
};

export type Field = keyof typeof SINGLE_FIELDS | keyof typeof STATE_FIELDS;

export interface Column {
  heading: string;
  field: Field;
}

export interface Cell extends Column {
  value: unknown;
}

export interface RowOptions {
  scrypt?: BareScryptMaker | undefined;
}

const FIELDS = Object.entries({ ...SINGLE_FIELDS, ...STATE_FIELDS }) as [Field, RegExp][];

export function fieldOf(heading: string): Field | undefined {
  const plain = heading.toLowerCase().replace(/[^\p{L}\d]/gu, '');
  return FIELDS.find(([, pattern]) => pattern.test(plain))?.[0];
}

/** The column under each heading, or `undefined` where it names no field. Two for one value are never guessed between. */
export function columnsOf(headings: string[]): (Column | undefined)[] {
  const found = headings.map(fieldOf);
  return found.map((field, index) => {
    const first = found.indexOf(field);
    if (field && field in SINGLE_FIELDS && first < index)
      refuse(`"${headings[first]}" and "${headings[index]}" mean the same. Keep one`);
    return field && { heading: headings[index]!, field };
  });
}

function shutsAccount({ field, heading, value }: Cell): boolean {
  if (field === 'disabled') return readFlag(value, heading) === true;
  if (field === 'disabledUntil') return readIsFuture(value, heading, Date.now());
  if (field === 'active') return readFlag(value, heading) === false;
  if (field === 'status') return readStatus(value, heading);
  // A `state` may as well be part of a postal address, so other words in it are no fault.
  return field === 'state' && namesDisabledStatus(value);
}

/** A plain `confirmed_at` counts only where no column speaks of the email, since it may be a phone's. */
function isEmailVerified(cells: Cell[]): boolean {
  const field = cells.some((cell) => cell.field === 'emailVerified') ? 'emailVerified' : 'verified';
  const flags = cells.filter((cell) => cell.field === field).map(({ value, heading }) => readFlag(value, heading));
  return flags.includes(true) && !flags.includes(false);
}

/** Django's mark for a user who has no password. */
const NO_PASSWORD = /^!([A-Za-z\d]{40})?$/;

function readHash(value: unknown, salt: unknown, { scrypt }: RowOptions): string | null {
  if (isMissing(value)) return null;
  const hash = readText(value, 'password hash');
  if (NO_PASSWORD.test(hash)) return null;
  return adoptHash(isMissing(salt) ? hash : joinSalt(hash, readText(salt, 'salt')), scrypt);
}

/** Throws a KeygaitError that says what is wrong with the row. */
export function readUser(line: number, cells: Cell[], options: RowOptions): ImportedUser {
  const values: Partial<Record<Field, unknown>> = {};
  for (const { field, value } of cells) values[field] = value;
  const id = readId(values.id);
  const email = readEmail(values.email);
  const username = readText(values.username ?? '', 'user name') || email;
  if (!username) refuse('there is no user name, and no address to stand for one');
  if (!('hash' in values)) refuse('there is no "password_hash". Give null for a user who has no password');
  return {
    line,
    id,
    username: cleanName(username),
    email,
    passwordHash: readHash(values.hash, values.salt, options),
    emailVerified: isEmailVerified(cells),
    disabled: cells.some(shutsAccount),
    roles: readRoles(values.roles),
  };
}
