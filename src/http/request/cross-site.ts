import type { Request } from 'express';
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
