// Reads one value of a file of users, as databases and spreadsheets write it. Each reader refuses what it cannot be sure of.
import { cleanEmail } from '../../accounts/mail/email-address.js';
import { checkRole } from '../../accounts/user.js';
import { KeygaitError } from '../../errors.js';
import * as fields from '../../http/routes/fields.js';

export function refuse(message: string): never {
  throw new KeygaitError('invalid_file', message);
}

const quote = (value: unknown): string => JSON.stringify(value).slice(0, 80);

/** Databases write a missing value in these ways. */
export const isMissing = (value: unknown): boolean =>
  value === null || value === undefined || (typeof value === 'string' && /^\s*(|null|\\N)\s*$/i.test(value));

/** mongoexport wraps ids, times and long numbers, as in `{ "$date": { "$numberLong": "0" } }`. */
function unwrapMongo(value: unknown): unknown {
  const { $oid, $date, $numberLong, $numberInt } = Object(value);
  const inner = $oid ?? $date ?? $numberLong ?? $numberInt;
  return inner === undefined ? value : unwrapMongo(inner);
}

export function readText(value: unknown, what: string): string {
  const plain = unwrapMongo(value);
  if (typeof plain === 'object') refuse(`the ${what} is not text`);
  return String(plain).trim();
}

/** An ObjectId as mongoexport, the shell and Compass write it into CSV. */
const OBJECT_ID = /^(?:ObjectId\(["']?([\da-f]{24})["']?\)|\{\s*"\$oid"\s*:\s*"([\da-f]{24})"\s*\})$/i;
const idText = fields.line(255);

export function readId(value: unknown): string {
  if (isMissing(value)) refuse('there is no id');
  if (typeof value === 'boolean') refuse('the id is not text');
  if (typeof value === 'number' && !Number.isSafeInteger(value))
    refuse('the id cannot be read exactly: put it in quotes');
  const id = readText(value, 'id').replace(OBJECT_ID, '$1$2');
  if (/^\d+([.,]\d+)?E\+\d+$|^\d+[.,]0+$|^\d{1,3}([.,\s']\d{3})+$|^="/i.test(id)) {
    refuse(`the id ${quote(id)} has been rewritten by a spreadsheet. Export the ids as text`);
  }
  if (!idText.safeParse(id).success) refuse('an id is one line of 255 characters at most');
  return id;
}

export function readEmail(value: unknown): string | null {
  if (isMissing(value)) return null;
  return cleanEmail(readText(value, 'email')) ?? refuse(`${quote(value)} is not a mail address`);
}

/** A list, or text such as `admin editor`, `["admin"]` or PostgreSQL's `{admin,editor}`. `ADMIN` is `admin`. */
export function readRoles(value: unknown): string[] {
  if (isMissing(value)) return [];
  const roles = Array.isArray(value) ? value : (readText(value, 'role').match(/[^\s,;|"'[\]{}]+/g) ?? []);
  return [...new Set(roles.map((role) => checkRole(readText(role, 'role').toLowerCase())))];
}

const TRUE = /^(true|t|yes|y|1)$/i;
const FALSE = /^(false|f|no|n|0)$/i;
/** How MySQL and Go write a time that was never set. */
const ZERO_TIME = /^(0000-00-00|0001-01-01)/;
/** Seconds or milliseconds since 1970. */
const UNIX_TIME = /^\d{9,13}(\.\d+)?$/;
const ISO_TIME = /^\d{4}-\d\d-\d\d/;
/** Such as `1/2/2024`, `01.02.24` and `Jan 2, 2024`. The order of day and month is unknown. */
const OTHER_TIME =
  /^\d{1,4}([./-])\w{1,3}\1\d{1,4}\b|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d{4}/i;

/** Whether something is so, from true or false, or from the time at which it became so. */
export function readFlag(value: unknown, heading: string): boolean | undefined {
  if (isMissing(value)) return undefined;
  const text = readText(value, heading);
  if (FALSE.test(text) || ZERO_TIME.test(text)) return false;
  if ([TRUE, UNIX_TIME, ISO_TIME, OTHER_TIME].some((form) => form.test(text))) return true;
  return refuse(`"${heading}" is ${quote(value)}: give true, false or a time`);
}

/** Whether a time, such as the end of a ban, is still to come. */
export function readIsFuture(value: unknown, heading: string, now: number): boolean {
  if (isMissing(value)) return false;
  const text = readText(value, heading);
  if (FALSE.test(text) || ZERO_TIME.test(text)) return false;
  if (/^infinity$/i.test(text)) return true;
  if (UNIX_TIME.test(text)) return Number(text) * (Number(text) < 1e11 ? 1000 : 1) > now;
  // The order of day and month matters only within this year.
  const [year, thisYear] = [Number(/\b\d{4}\b/.exec(text)), new Date(now).getFullYear()];
  if (OTHER_TIME.test(text) && year && year !== thisYear) return year > thisYear;
  const time = ISO_TIME.test(text) ? Date.parse(text.replace(/(T.*[+-]\d\d)$/, '$1:00')) : Number.NaN;
  if (Number.isNaN(time)) refuse(`"${heading}" is ${quote(value)}: give a time such as 2030-12-31 23:59`);
  return time > now;
}

/** The words for an account that may not sign in, in a heading or as a status. */
export const DISABLED_WORDS = 'disabled|banned|blocked|suspended|locked|deactivated|inactive|deleted|archived';
const DISABLED_STATUS = new RegExp(`(^|[^a-z])(${DISABLED_WORDS})($|[^a-z])`, 'i');

export const namesDisabledStatus = (value: unknown): boolean =>
  typeof value === 'string' && DISABLED_STATUS.test(value);

/** Whether a status shuts the account. A number is refused, since 0 means active in some apps and blocked in others. */
export function readStatus(value: unknown, heading: string): boolean {
  if (
    isMissing(value) ||
    /^(active|activated|enabled|approved|confirmed|verified|normal|ok)$/i.test(readText(value, heading))
  )
    return false;
  if (namesDisabledStatus(value)) return true;
  return refuse(
    `"${heading}" is ${quote(value)}, which may or may not sign in. Give active or disabled, or remove the column`,
  );
}
