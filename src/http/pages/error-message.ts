import type { KeygaitError } from '../../errors.js';
import { shippedFor } from '../../languages/tags.js';
import { describeWait, type Placeholders, type Wording } from '../../languages/wording.js';

function placeholdersOf(wording: Wording, { details }: KeygaitError): Placeholders {
  const seconds = Number(details.retryAfter);
  return seconds ? { ...details, wait: describeWait(wording, seconds) } : details;
}

/**
 * An error in the reader's words. Its key is `error.CODE`, followed by its `problem` or `field` where it has one. An
 * error with no key keeps its own message. If that is meant for programmers, `error.CODE.form` takes its place on a
 * page and in a translated reply, where the programmer's message becomes the `hint`. So does a fault of the set-up.
 */
export function errorMessage(
  wording: Wording,
  error: KeygaitError,
  shownOn?: 'page',
): { message: string; hint?: string } {
  const { problem, field } = error.details;
  const values = placeholdersOf(wording, error);
  const general = `error.${error.code}`;
  const detail = problem ?? field;
  const message = wording.find(detail ? [`${general}.${detail}`, general] : [general], values);
  if (message) return { message };

  // An `invalid_request` that names no field was not the validator's, and has been worded for people.
  const plain = (field || error.code !== 'invalid_request') && wording.find([`${general}.form`], values);
  if (plain && shownOn === 'page') return { message: plain };
  const standIn = error.status >= 500 ? plain || wording.text('error.internal_error') : plain;
  if (standIn && shippedFor(wording.language) !== 'en') return { message: standIn, hint: error.message };
  return { message: error.message };
}
