import type { Request } from 'express';
import { KeygaitError } from '../../errors.js';
import type { HttpContext } from '../context.js';

const PROXY_FIX =
  "A request came through a proxy that the app does not trust, so secure cookies cannot be set and all clients share one address in the limits. Call app.set('trust proxy', 1), with the number of proxies in front of the app, and have the proxy send X-Forwarded-For and X-Forwarded-Proto.";
const TRUST_FIX =
  "'trust proxy' is true, so any client can choose its own address and dodge the limits. Set it to the number of proxies in front of the app.";
const HTTPS_FIX =
  "The session cookie is for HTTPS only, and this request did not come over HTTPS. Behind a proxy, call app.set('trust proxy', 1) and have the proxy send X-Forwarded-Proto.";

export const insecureConnection = (): KeygaitError => new KeygaitError('insecure_connection', HTTPS_FIX);

/** Gives a check that reports each fault of the deployment once. It never changes the app's settings. */
export function watchDeployment(http: HttpContext): (req: Request) => void {
  const reported = new Set<string>();
  return (req) => {
    const trust: unknown = req.app.get('trust proxy');
    const proxied = 'x-forwarded-for' in req.headers || 'x-forwarded-proto' in req.headers;
    const cookieLost = req.session.cookie.secure === true && !req.secure;
    const fault = proxied && !trust ? PROXY_FIX : cookieLost ? HTTPS_FIX : trust === true ? TRUST_FIX : undefined;
    if (!fault || reported.has(fault)) return;
    reported.add(fault);
    http.emit('error', new KeygaitError('insecure_connection', fault));
  };
}
