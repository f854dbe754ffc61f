import type { Request, Response } from 'express';
import { MINUTE_MS } from '../../time.js';
import type { ResolvedOptions } from '../context.js';
import { safeReturn, urlsOf } from '../urls.js';
import { contentsOf, recordOf, updateRecord } from './record.js';
import { cookieScope, cookiesOf } from './visitor.js';

const COOKIE = 'keygait.return';
const COOKIE_LASTS_MS = 30 * MINUTE_MS;
/** Browsers drop a cookie of over 4,096 bytes. */
const MAX_COOKIE_LENGTH = 3500;

/**
 * keygait's forms carry the return URL themselves. An app's own sign-in form need not, so it also goes in a cookie.
 * The session is no place for it yet: that would store a row for every anonymous request.
 */
export function offerReturnUrl(options: ResolvedOptions, req: Request, res: Response, url: unknown): void {
  const safe = safeReturn(options, url);
  if (!safe || encodeURIComponent(safe).length > MAX_COOKIE_LENGTH) return;
  res.cookie(COOKIE, safe, { ...cookieScope(req), maxAge: COOKIE_LASTS_MS });
}

/** Notes where a signed-in visitor, or one whose password was right, goes in the end. Another site is ignored. */
export function keepReturnUrl(options: ResolvedOptions, req: Request, url: unknown): void {
  updateRecord(req, { returnTo: safeReturn(options, url) });
}

/** At the start of a sign-in: the form's own return URL, even an empty one, or else the cookie's. */
export function takeReturnUrl(options: ResolvedOptions, req: Request, res: Response): void {
  const offered = cookiesOf(req)[COOKIE];
  keepReturnUrl(options, req, req.body?.returnTo ?? req.query.returnTo ?? offered);
  if (offered !== undefined) res.clearCookie(COOKIE, cookieScope(req));
}

/** `session.returnTo` is where Passport apps keep it. */
export function returnUrlOf(options: ResolvedOptions, req: Request): string {
  return recordOf(req).returnTo ?? safeReturn(options, contentsOf(req).returnTo) ?? urlsOf(options, req).home;
}
