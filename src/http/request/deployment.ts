import type { Request } from 'express';
import { KeygaitError } from '../../errors.js';
import type { HttpContext } from '../context.js';
import { isTrustedOrigin } from '../urls.js';

const PROXY_FIX =
  "A request came through a proxy that the app does not trust, so secure cookies cannot be set and all clients share one address in the limits. Call app.set('trust proxy', 1), with the number of proxies in front of the app, and have the proxy send X-Forwarded-For and X-Forwarded-Proto.";
const TRUST_FIX =
  "'trust proxy' is true, so any client can choose its own address and dodge the limits. Set it to the number of proxies in front of the app.";
const HTTPS_FIX =
  "The session cookie is for HTTPS only, and this request did not come over HTTPS. Behind a proxy, call app.set('trust proxy', 1) and have the proxy send X-Forwarded-Proto.";

const CROSS_SITE_FIX =
  "A page in trustedOrigins is on another site than this server, and its browser does not send the session cookie here. Serve both from one site, such as app.example.com and api.example.com. Or set session: { cookie: { sameSite: 'none' } }, which needs HTTPS and a browser that allows third-party cookies.";

const isFromTrustedOtherSite = ({ options }: HttpContext, { headers }: Request): boolean =>
  headers['sec-fetch-site'] === 'cross-site' && isTrustedOrigin(options, headers.origin ?? '');

/** Tells a page on another site why its session is gone. */
export function withCookieHint(http: HttpContext, req: Request, failure: KeygaitError): KeygaitError {
  const { code, message } = failure;
  const lostSession = (code === 'step_expired' || code === 'not_signed_in') && !req.headers.cookie;
  if (!lostSession || !isFromTrustedOtherSite(http, req)) return failure;
  return new KeygaitError(code, message, { details: { hint: CROSS_SITE_FIX } });
}

export const insecureConnection = (): KeygaitError => new KeygaitError('insecure_connection', HTTPS_FIX);

function faultOf(http: HttpContext, req: Request): string | undefined {
  const trust: unknown = req.app.get('trust proxy');
  const { secure, sameSite } = req.session.cookie;
  if (!trust && ('x-forwarded-for' in req.headers || 'x-forwarded-proto' in req.headers)) return PROXY_FIX;
  if (secure === true && !req.secure) return HTTPS_FIX;
  if (sameSite !== 'none' && req.headers['sec-fetch-mode'] === 'cors' && isFromTrustedOtherSite(http, req))
    return CROSS_SITE_FIX;
  return trust === true ? TRUST_FIX : undefined;
}

/** Gives a check that reports each fault of the deployment once. It never changes the app's settings. */
export function watchDeployment(http: HttpContext): (req: Request) => void {
  const reported = new Set<string>();
  return (req) => {
    const fault = faultOf(http, req);
    if (!fault || reported.has(fault)) return;
    reported.add(fault);
    http.emit('error', new KeygaitError('insecure_connection', fault));
  };
}
