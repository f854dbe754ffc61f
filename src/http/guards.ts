import type { Request, RequestHandler, Response } from 'express';
import { isFresh, notSignedIn, proofRequired } from '../accounts/sessions/identity.js';
import { forbidden } from '../admin/actions.js';
import { KeygaitError } from '../errors.js';
import type { HttpContext } from './context.js';
import { asError, sendFailure } from './pages/failures.js';
import { wantsPage } from './pages/render.js';
import { explain } from './request/explain.js';
import { hasRole, identityOf } from './session/identity.js';
import { offerReturnUrl } from './session/return-url.js';
import { hasPassedKeygait, urlsOf, withReturn } from './urls.js';

/** A browser that asked for a page is sent to sign in, and comes back afterwards. Anything else gets 401. */
export async function sendToSignIn(http: HttpContext, req: Request, res: Response): Promise<void> {
  if (!hasPassedKeygait(req)) {
    throw new KeygaitError(
      'invalid_option',
      'Call app.use(auth) before any route that uses auth.required, auth.requireRole or auth.requireFresh, on a path that covers it.',
    );
  }
  const { options } = http;
  const hasPage = options.pages !== false || options.secondFactor.signInUrl !== undefined;
  if (!hasPage || req.method !== 'GET' || req.accepts(['json', 'html']) !== 'html') {
    return sendFailure(http, req, res, notSignedIn());
  }
  const { signInUrl, here } = urlsOf(options, req);
  if (options.secondFactor.signInUrl && req.session) offerReturnUrl(options, req, res, here);
  res.redirect(withReturn(signInUrl, here));
}

/** The page that a request was made from, if that is on this site. */
function referringPage(req: Request): string | undefined {
  const { referer = '', host } = req.headers;
  const url = URL.canParse(referer) ? new URL(referer) : undefined;
  return url && url.host === host ? url.pathname + url.search : undefined;
}

/** A browser is sent to give a strong proof, and comes back: to this page, or for a form, to `formUrl`. */
export async function sendToProof(
  http: HttpContext,
  req: Request,
  res: Response,
  formUrl = referringPage(req),
): Promise<void> {
  if (!wantsPage(http, req)) return sendFailure(http, req, res, proofRequired());
  const { base, here, home } = urlsOf(http.options, req);
  res.redirect(303, withReturn(`${base}/prove`, req.method === 'GET' ? here : (formUrl ?? home)));
}

export const hasFreshSession = ({ options }: HttpContext, req: Request): boolean =>
  isFresh(identityOf(req), options.now());

export function requireSignIn(http: HttpContext): RequestHandler {
  return (req, res, next) => {
    if (identityOf(req)) next();
    else sendToSignIn(http, req, res).catch(next);
  };
}

export function requireFreshSession(http: HttpContext): RequestHandler {
  return (req, res, next) => {
    if (hasFreshSession(http, req)) next();
    else (identityOf(req) ? sendToProof : sendToSignIn)(http, req, res).catch(next);
  };
}

export function requireRole(http: HttpContext, role: string): RequestHandler {
  if (typeof role !== 'string' || !role) {
    throw new KeygaitError('invalid_option', "requireRole takes the name of a role: auth.requireRole('admin').");
  }
  return (req, res, next) => {
    const refuse = (): Promise<void> =>
      identityOf(req) ? sendFailure(http, req, res, explain(http, req, forbidden())) : sendToSignIn(http, req, res);
    hasRole(http, req, role)
      .then((allowed) => (allowed ? next() : refuse()))
      .catch((error) => next(asError(error)));
  };
}
