import { adoptHash, type BareScryptMaker } from '../../accounts/foreign-hashes.js';
import type { ImportedUser } from '../../accounts/import.js';
import { cleanName } from '../../accounts/names.js';
import { checkRole } from '../../admin/accounts-api.js';
import { KeygaitError } from '../../errors.js';
import * as fields from '../../http/routes/fields.js';

/** The headings that each field is known by, in lower case and without spaces or punctuation. */
const HEADINGS = {
  id: ['id', 'userid', 'uid'],
  username: ['username', 'login'],
  email: ['email', 'emailaddress', 'mail'],
  hash: ['passwordhash', 'hash', 'password', 'hashedpassword', 'encryptedpassword', 'passworddigest'],
  emailVerified: ['emailverified', 'isemailverified', 'emailconfirmed'],
  roles: ['roles', 'role'],
  disabled: ['disabled', 'isdisabled', 'banned', 'isbanned'],
  active: ['active', 'isactive', 'enabled'],
};

export type Field = keyof typeof HEADINGS;
export type Cells = Partial<Record<Field, unknown>>;

const FIELDS = new Map(
  Object.entries(HEADINGS).flatMap(([field, headings]) => headings.map((heading) => [heading, field as Field])),
);

export const fieldOf = (heading: string): Field | undefined =>
  FIELDS.get(heading.toLowerCase().replace(/[^\p{L}\d]/gu, ''));

export interface RowOptions {
  scrypt?: BareScryptMaker | undefined;
}

export function refuseRow(message: string): never {
  throw new KeygaitError('invalid_file', message);
}

const quote = (value: unknown): string => JSON.stringify(value).slice(0, 80);

/** Databases write a missing value in these ways. */
const isMissing = (value: unknown): boolean => /^\s*(|null|\\N)\s*$/i.test(String(value ?? ''));

function textOf(value: unknown, what: string): string {
  if (typeof value !== 'string' && typeof value !== 'number') refuseRow(`the ${what} is not text`);
  return String(value).trim();
}

const idText = fields.line(255);

function readId(value: unknown): string {
  if (isMissing(value)) refuseRow('there is no id');
  if (typeof value === 'number' && !Number.isSafeInteger(value))
    refuseRow('the id cannot be read exactly: put it in quotes');
  // mongoexport writes an id as { "$oid": … }.
  const id = textOf(Object(value).$oid ?? value, 'id');
  if (/^\d+([.,]\d+)?E\+\d+$|^\d+[.,]0+$|^\d{1,3}([.,\s']\d{3})+$/i.test(id)) {
    refuseRow(`the id ${quote(id)} has been rewritten by a spreadsheet. Export the ids as text`);
  }
  if (!idText.safeParse(id).success) refuseRow('an id is one line of 255 characters at most');
  return id;
}

function readEmail(value: unknown): string | null {
  if (isMissing(value)) return null;
  return fields.email.safeParse(value).data ?? refuseRow(`${quote(value)} is not a mail address`);
}

function readFlag(value: unknown, what: string): boolean | undefined {
  if (isMissing(value)) return undefined;
  const word = String(value).trim();
  if (/^(true|t|yes|y|1)$/i.test(word)) return true;
  if (/^(false|f|no|n|0)$/i.test(word)) return false;
  return refuseRow(`${what} is ${quote(value)}: give true or false`);
}

/** A list, or text such as `admin editor`, `["admin"]` or PostgreSQL's `{admin,editor}`. */
function readRoles(value: unknown): string[] {
  if (isMissing(value)) return [];
  const roles = Array.isArray(value) ? value : (textOf(value, 'role').match(/[^\s,;|"[\]{}]+/g) ?? []);
  return [...new Set(roles.map((role) => checkRole(textOf(role, 'role'))))];
}

/** Throws a KeygaitError that says what is wrong with the row. */
export function readUser(line: number, cells: Cells, options: RowOptions): ImportedUser {
  const id = readId(cells.id);
  const email = readEmail(cells.email);
  // Someone may be called Null, so only an empty name is missing.
  const username = textOf(cells.username ?? '', 'user name') || email;
  if (!username) refuseRow('there is no user name, and no address to stand for one');
  if (!('hash' in cells)) refuseRow('there is no "password_hash". Give null for a user who has no password');
  return {
    line,
    id,
    username: cleanName(username),
    email,
    passwordHash: isMissing(cells.hash) ? null : adoptHash(textOf(cells.hash, 'password hash'), options.scrypt),
    emailVerified: readFlag(cells.emailVerified, 'email_verified') === true,
    disabled: readFlag(cells.disabled, 'disabled') === true || readFlag(cells.active, 'active') === false,
    roles: readRoles(cells.roles),
  };
}
