import type { Application, ErrorRequestHandler, NextFunction, Request, RequestHandler, Response } from 'express';
import { noteMount } from './addresses.js';
import { watchDeployment } from './deployment.js';
import { createDispatcher } from './dispatch.js';
import { asError, bodyFailure, sendFailure } from './failures.js';
import { assets, createHeaders } from './headers.js';
import { recognise } from './identity.js';
import type { Route } from './route.js';
import { createSessions } from './session.js';
import type { Site } from './site.js';
import type { Upgrades } from './upgrades.js';

/** Where the app parses bodies first, its parser's errors skip ordinary middleware and are logged, password and all. */
function catchingEarlierErrors(middleware: RequestHandler, site: Site, onError: ErrorRequestHandler): RequestHandler {
  // `app.use` tells anything with `handle` and `set` where it was mounted, which lets one call add both handlers.
  const subApp = {
    handle: middleware,
    set: (): void => {},
    emit(this: { mountpath: string }, _event: 'mount', parent: Application): void {
      if (typeof this.mountpath === 'string' && /^[\w/.~-]*$/.test(this.mountpath))
        site.mountPath = this.mountpath.replace(/\/$/, '');
      parent.use(this.mountpath, onError);
    },
  };
  return Object.assign(middleware, subApp);
}

/** Gives every request a session and its user, and answers those that are keygait's own. Other paths go on to the app. */
export function createMiddleware(site: Site, upgrades: Upgrades): RequestHandler {
  const { basePath } = site.options;
  const dispatcher = createDispatcher(site);
  const addHeaders = createHeaders(site.options);
  const addSession = createSessions(site);
  const checkDeployment = watchDeployment(site);

  const pathOf = (req: Request): string =>
    req.url.includes(basePath) && req.path.startsWith(`${basePath}/`) ? req.path.slice(basePath.length) : '';
  const routeOf = (req: Request, path: string): Route | undefined =>
    dispatcher.find(req.method, path.replace(/\/$/, ''));

  async function enter(req: Request, res: Response): Promise<void> {
    const core = await site.started();
    await addSession(req, res);
    await recognise(site, core, req, res);
  }

  async function answer(route: Route, req: Request, res: Response): Promise<void> {
    try {
      res.set('Cache-Control', 'no-store');
      await addHeaders(req, res);
      await enter(req, res);
      checkDeployment(req);
      await dispatcher.serve(route, req, res);
    } catch (error) {
      await dispatcher.fail(route, req, res, error);
    }
  }

  async function sendAsset(path: string, req: Request, res: Response, next: NextFunction): Promise<void> {
    const { url } = req;
    await addHeaders(req, res);
    req.url = path.slice('/assets'.length);
    assets(req, res, (error?: unknown) => {
      req.url = url;
      next(error);
    });
  }

  const middleware: RequestHandler = (req, res, next) => {
    noteMount(req);
    site.mountPath = req.baseUrl;
    upgrades.listen(req);
    const deny = (error: unknown): void => next(asError(error));
    const path = pathOf(req);
    const route = path ? routeOf(req, path) : undefined;
    if (route) answer(route, req, res).catch(deny);
    else if (path.startsWith('/assets/')) sendAsset(path, req, res, next).catch(deny);
    else enter(req, res).then(() => next(), deny);
  };

  return catchingEarlierErrors(middleware, site, (error, req, res, next) => {
    const failure = routeOf(req, pathOf(req)) && bodyFailure(error);
    if (!failure) return next(error);
    noteMount(req);
    addHeaders(req, res)
      .then(() => sendFailure(site, req, res, failure))
      .catch(next);
  });
}
