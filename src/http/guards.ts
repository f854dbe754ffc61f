import type { Request, RequestHandler, Response } from 'express';
import { notSignedIn } from '../accounts/logins.js';
import { KeygaitError } from '../errors.js';
import { addressesOf, hasPassedKeygait, safeReturn, withQuery } from './addresses.js';
import { asError, sendFailure } from './failures.js';
import { hasRole, identityOf } from './identity.js';
import { updateRecord } from './session.js';
import type { Site } from './site.js';

export const forbidden = (): KeygaitError => new KeygaitError('forbidden', 'This account may not do that.');

/** A browser that asked for a page is sent to sign in, and comes back afterwards; anything else gets 401. */
export async function turnAway(site: Site, req: Request, res: Response): Promise<void> {
  if (!hasPassedKeygait(req)) {
    throw new KeygaitError(
      'invalid_option',
      'Call app.use(auth) before any route that uses auth.required or auth.requireRole, on a path that covers it.',
    );
  }
  const { options } = site;
  const hasPage = options.pages !== false || options.secondFactor.signInUrl !== undefined;
  if (!hasPage || req.method !== 'GET' || req.accepts(['json', 'html']) !== 'html') {
    return sendFailure(site, req, res, notSignedIn());
  }
  const { signInUrl, here } = addressesOf(options, req);
  // The app's own sign-in page need not pass the address on.
  if (options.secondFactor.signInUrl && req.session) updateRecord(req, { returnTo: safeReturn(options, here) });
  res.redirect(withQuery(signInUrl, 'returnTo', here));
}

export function requireSignIn(site: Site): RequestHandler {
  return (req, res, next) => {
    if (identityOf(req)) next();
    else turnAway(site, req, res).catch(next);
  };
}

export function requireRole(site: Site, role: string): RequestHandler {
  if (typeof role !== 'string' || !role) {
    throw new KeygaitError('invalid_option', "requireRole takes the name of a role: auth.requireRole('admin').");
  }
  return (req, res, next) => {
    const refuse = (): Promise<void> =>
      identityOf(req) ? sendFailure(site, req, res, forbidden()) : turnAway(site, req, res);
    hasRole(site, req, role)
      .then((allowed) => (allowed ? next() : refuse()))
      .catch((error) => next(asError(error)));
  };
}
