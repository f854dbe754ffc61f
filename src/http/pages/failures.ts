import type { Request, Response } from 'express';
import { KeygaitError } from '../../errors.js';
import type { Wording } from '../../languages/wording.js';
import type { Reason } from '../../meter/index.js';
import type { HttpContext } from '../context.js';
import { errorMessage } from './error-message.js';
import { type ErrorBody, sendPage, wantsPage } from './render.js';

/** Express would take a falsy error, or the word 'route', as leave to go on. */
export const asError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));

export const unreadableBody = (): KeygaitError =>
  new KeygaitError('invalid_request', 'The body of the request could not be read.', { details: { field: 'body' } });

/** body-parser's errors hold the raw body, password and all, so nothing of one is kept. */
export function bodyFailure(error: unknown): KeygaitError | undefined {
  const { type, status } = Object(error);
  if (typeof type !== 'string' || !/^(entity|request|encoding|charset|parameters|querystring)\./.test(type))
    return undefined;
  if (status === 413) return new KeygaitError('body_too_large', 'The request is too large.');
  if (status === 415)
    return new KeygaitError('unsupported_media_type', 'Send JSON or a form, in UTF-8 and uncompressed.');
  return unreadableBody();
}

export function translateReasons(wording: Wording, reasons: readonly Reason[]): Reason[] {
  return reasons.map((reason) => ({
    ...reason,
    message: wording.text(`reason.${reason.code}.message`),
    advice: wording.text(`reason.${reason.code}.advice`),
  }));
}

export function errorBody(wording: Wording, failure: KeygaitError, shownOn?: 'page'): ErrorBody {
  const body: ErrorBody = {
    code: failure.code,
    ...errorMessage(wording, failure, shownOn),
    ...failure.details,
  };
  return body.reasons ? { ...body, reasons: translateReasons(wording, body.reasons) } : body;
}

export function setErrorStatus(res: Response, { status, details }: KeygaitError): void {
  res.status(status);
  if (status === 413) res.set('Connection', 'close');
  if (details.retryAfter) res.set('Retry-After', String(details.retryAfter));
}

export async function sendFailure(
  http: HttpContext,
  req: Request,
  res: Response,
  failure: KeygaitError,
): Promise<void> {
  const wording = http.languages.wordingFor(req);
  setErrorStatus(res, failure);
  if (wantsPage(http, req)) await sendPage(http, req, res, 'error', { error: errorBody(wording, failure, 'page') });
  else res.json({ error: errorBody(wording, failure) });
}
