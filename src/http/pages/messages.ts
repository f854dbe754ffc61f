import { readdirSync, readFileSync } from 'node:fs';
import type { Request } from 'express';
import { fillPlaceholders } from '../../accounts/mail.js';
import type { KeygaitError } from '../../errors.js';
import { packageFile } from '../../package-file.js';
import type { HttpContext } from '../context.js';

type Wording = Pick<HttpContext, 'wording'>;

let standardMessages: Map<string, string> | undefined;

function readMessages(): Map<string, string> {
  const files = readdirSync(packageFile('config')).filter((name) => name.startsWith('messages'));
  return new Map(
    files.flatMap((name) => Object.entries<string>(JSON.parse(readFileSync(packageFile(`config/${name}`), 'utf8')))),
  );
}

export function messageOf(http: Wording, req: Request, key: string): string | undefined {
  standardMessages ??= readMessages();
  return http.wording(req, key) ?? standardMessages.get(key);
}

/** A longer wait is given in minutes. */
const MOST_SECONDS = 90;

/**
 * An error in the reader's words. Its key is `error.CODE`, followed by its `problem` or `field` where it has one. An
 * error with no key keeps its own message. If that is meant for programmers, a page shows `error.CODE.form` instead.
 */
export function errorMessage(http: Wording, req: Request, error: KeygaitError, shownOn?: 'page'): string {
  const { problem, field, retryAfter } = error.details;
  const seconds = Number(retryAfter);
  const detail = problem ?? field ?? (seconds > MOST_SECONDS ? 'minutes' : undefined);
  const general = `error.${error.code}`;
  const specific = detail ? `${general}.${detail}` : general;
  // An `invalid_request` that names no field was not the validator's, and has been worded for people.
  const takesPlainForm = shownOn === 'page' && (field || error.code !== 'invalid_request');
  const message =
    http.wording(req, specific) ??
    http.wording(req, general) ??
    messageOf(http, req, specific) ??
    messageOf(http, req, general) ??
    (takesPlainForm ? messageOf(http, req, `${general}.form`) : undefined);
  return message ? fillPlaceholders(message, { seconds, minutes: Math.ceil(seconds / 60) }) : error.message;
}
