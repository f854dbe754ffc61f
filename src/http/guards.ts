import type { Request, RequestHandler, Response } from 'express';
import { notSignedIn } from '../accounts/logins.js';
import { KeygaitError } from '../errors.js';
import type { HttpContext } from './context.js';
import { asError, sendFailure } from './pages/failures.js';
import { hasRole, identityOf } from './session/identity.js';
import { updateRecord } from './session/record.js';
import { hasPassedKeygait, safeReturn, urlsOf, withQuery } from './urls.js';

export const forbidden = (): KeygaitError => new KeygaitError('forbidden', 'This account may not do that.');

/** A browser that asked for a page is sent to sign in, and comes back afterwards; anything else gets 401. */
export async function sendToSignIn(http: HttpContext, req: Request, res: Response): Promise<void> {
  if (!hasPassedKeygait(req)) {
    throw new KeygaitError(
      'invalid_option',
      'Call app.use(auth) before any route that uses auth.required or auth.requireRole, on a path that covers it.',
    );
  }
  const { options } = http;
  const hasPage = options.pages !== false || options.secondFactor.signInUrl !== undefined;
  if (!hasPage || req.method !== 'GET' || req.accepts(['json', 'html']) !== 'html') {
    return sendFailure(http, req, res, notSignedIn());
  }
  const { signInUrl, here } = urlsOf(options, req);
  // The app's own sign-in page need not pass the address on.
  if (options.secondFactor.signInUrl && req.session) updateRecord(req, { returnTo: safeReturn(options, here) });
  res.redirect(withQuery(signInUrl, 'returnTo', here));
}

export function requireSignIn(http: HttpContext): RequestHandler {
  return (req, res, next) => {
    if (identityOf(req)) next();
    else sendToSignIn(http, req, res).catch(next);
  };
}

export function requireRole(http: HttpContext, role: string): RequestHandler {
  if (typeof role !== 'string' || !role) {
    throw new KeygaitError('invalid_option', "requireRole takes the name of a role: auth.requireRole('admin').");
  }
  return (req, res, next) => {
    const refuse = (): Promise<void> =>
      identityOf(req) ? sendFailure(http, req, res, forbidden()) : sendToSignIn(http, req, res);
    hasRole(http, req, role)
      .then((allowed) => (allowed ? next() : refuse()))
      .catch((error) => next(asError(error)));
  };
}
