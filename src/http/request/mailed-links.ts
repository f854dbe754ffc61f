import type { Request } from 'express';
import { KeygaitError } from '../../errors.js';
import type { ResolvedOptions } from '../context.js';
import type { Route } from '../routes/route.js';
import { appLinkTo } from '../urls.js';

/**
 * With `pages: false`, the app's page for a browser that has opened a link to keygait's, such as one that was mailed
 * before `links` was set. Without such a page it refuses: the route's JSON would look as if the link had done its job.
 */
export function appPageFor(options: ResolvedOptions, route: Route, req: Request): string | undefined {
  const opensPage = req.method === 'GET' && route.template && req.accepts(['json', 'html']) === 'html';
  if (options.pages !== false || !opensPage) return undefined;
  const query = req.url.replace(/^[^?]*/, '');
  const page = appLinkTo(options, route.path + query);
  if (page || !(req.query.token || req.query.invite)) return page;
  throw new KeygaitError(
    'invalid_option',
    `This link has no page, and has not been used. With pages: false, name the app's page in the option links.${route.path.slice(1)}.`,
  );
}
