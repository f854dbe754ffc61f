import type { Request, Response } from 'express';
import { KeygaitError } from '../errors.js';
import type { Reason } from '../meter/index.js';
import { type ErrorBody, sendPage, wantsPage } from './pages.js';
import type { Site } from './site.js';

type Wording = Pick<Site, 'wording'>;

/** Express would take a falsy error, or the word 'route', as leave to go on. */
export const asError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));

/** body-parser's errors hold the raw body, password and all, so nothing of one is kept. */
export function bodyFailure(error: unknown): KeygaitError | undefined {
  const { type, status } = Object(error);
  if (typeof type !== 'string' || !/^(entity|request|encoding|charset|parameters|querystring)\./.test(type))
    return undefined;
  if (status === 413) return new KeygaitError('body_too_large', 'The request is too large.');
  if (status === 415)
    return new KeygaitError('unsupported_media_type', 'Send JSON or a form, in UTF-8 and uncompressed.');
  return new KeygaitError('invalid_request', 'The body of the request could not be read.');
}

/** Reports what the operator must see, and gives what the client may. */
export function explain(site: Pick<Site, 'emit'>, error: unknown): KeygaitError {
  if (error instanceof KeygaitError) {
    if (error.status >= 500 && !['busy', 'mail_failed', 'insecure_connection'].includes(error.code))
      site.emit('error', error);
    return error;
  }
  site.emit('error', asError(error));
  return new KeygaitError('internal_error', 'Something went wrong on our side.');
}

export function translateReasons(site: Wording, req: Request, reasons: readonly Reason[]): Reason[] {
  return reasons.map((reason) => ({
    ...reason,
    message: site.wording(req, `reason.${reason.code}.message`) ?? reason.message,
    advice: site.wording(req, `reason.${reason.code}.advice`) ?? reason.advice,
  }));
}

export function errorBody(site: Wording, req: Request, { code, message, details }: KeygaitError): ErrorBody {
  const body: ErrorBody = { code, message: site.wording(req, `error.${code}`) ?? message, ...details };
  return body.reasons ? { ...body, reasons: translateReasons(site, req, body.reasons) } : body;
}

export function setErrorStatus(res: Response, { status, details }: KeygaitError): void {
  res.status(status);
  if (status === 413) res.set('Connection', 'close');
  if (details.retryAfter) res.set('Retry-After', String(details.retryAfter));
}

export async function sendFailure(site: Site, req: Request, res: Response, failure: KeygaitError): Promise<void> {
  const error = errorBody(site, req, failure);
  setErrorStatus(res, failure);
  if (wantsPage(site, req)) await sendPage(site, req, res, 'error', { error });
  else res.json({ error });
}
