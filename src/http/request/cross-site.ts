import type { Request } from 'express';
import { KeygaitError } from '../../errors.js';
import type { ResolvedOptions } from '../context.js';
import { isTrustedOrigin } from '../urls.js';

/** A client that sends neither header is no browser, so no other site can be using its cookies. */
export function isCrossSite(options: ResolvedOptions, req: Request): boolean {
  const { origin, host, 'sec-fetch-site': site } = req.headers;
  if (origin !== undefined && isTrustedOrigin(options, origin)) return false;
  if (site !== undefined) return site !== 'same-origin' && site !== 'none';
  if (origin === undefined) return false;
  return !URL.canParse(origin) || new URL(origin).host !== host?.toLowerCase();
}

const HIDDEN_ORIGIN_HINT =
  "The browser hid the page's origin, as it does on plain HTTP under helmet()'s Referrer-Policy: no-referrer. Load signin.js on the page, use helmet({ referrerPolicy: { policy: 'same-origin' } }), or serve the site over HTTPS.";

/** `Origin: null` is refused too, since any site can send it from a sandboxed frame. */
export function refuseIfCrossSite(options: ResolvedOptions, req: Request): void {
  if (!isCrossSite(options, req)) return;
  const isHidden = req.headers.origin === 'null' && !req.headers['sec-fetch-site'];
  throw new KeygaitError('cross_site_request', 'This request came from another site, which is not in trustedOrigins.', {
    details: isHidden ? { hint: HIDDEN_ORIGIN_HINT } : {},
  });
}
