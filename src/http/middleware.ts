import type { Application, ErrorRequestHandler, Request, RequestHandler, Response } from 'express';
import type { HttpContext } from './context.js';
import { asError } from './pages/failures.js';
import { createOwnRoutes } from './request/own-routes.js';
import { identifyRequest } from './session/identity.js';
import { createSessions } from './session/supply.js';
import type { Upgrades } from './socket/upgrades.js';
import { noteMount } from './urls.js';

/** Where the app parses bodies first, its parser's errors skip ordinary middleware and are logged, password and all. */
function catchingEarlierErrors(
  middleware: RequestHandler,
  http: HttpContext,
  onError: ErrorRequestHandler,
): RequestHandler {
  // `app.use` tells anything with `handle` and `set` where it was mounted, which lets one call add both handlers.
  const subApp = {
    handle: middleware,
    set: (): void => {},
    emit(this: { mountpath: string }, _event: 'mount', parent: Application): void {
      if (typeof this.mountpath === 'string' && /^[\w/.~-]*$/.test(this.mountpath))
        http.mountPath = this.mountpath.replace(/\/$/, '');
      parent.use(this.mountpath, onError);
    },
  };
  return Object.assign(middleware, subApp);
}

/** Gives every request a session and its user, and answers those that are keygait's own. Other paths go on to the app. */
export function createMiddleware(http: HttpContext, upgrades: Upgrades): RequestHandler {
  const { basePath } = http.options;
  const addSession = createSessions(http);

  const pathOf = (req: Request): string =>
    req.url.includes(basePath) && req.path.startsWith(`${basePath}/`) ? req.path.slice(basePath.length) : '';

  async function enter(req: Request, res: Response): Promise<void> {
    const services = await http.started();
    await identifyRequest(http, services, req, res, await addSession(req, res));
  }

  const ownRoutes = createOwnRoutes(http, enter);

  const middleware: RequestHandler = (req, res, next) => {
    noteMount(req);
    http.mountPath = req.baseUrl;
    upgrades.listen(req);
    const deny = (error: unknown): void => next(asError(error));
    const path = pathOf(req);
    if (!path) return void enter(req, res).then(() => next(), deny);
    ownRoutes.serve(path, req, res, next).catch(deny);
  };

  return catchingEarlierErrors(middleware, http, (error, req, res, next) => {
    const path = pathOf(req);
    if (!path) return next(error);
    noteMount(req);
    ownRoutes.serveError(error, path, req, res, next).catch(next);
  });
}
