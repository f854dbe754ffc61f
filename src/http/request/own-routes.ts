import type { NextFunction, Request, Response } from 'express';
import type { HttpContext } from '../context.js';
import { bodyFailure, sendFailure } from '../pages/failures.js';
import { assets, createHeaders } from '../pages/headers.js';
import type { Route } from '../routes/route.js';
import { watchDeployment } from './deployment.js';
import { createDispatcher } from './dispatch.js';
import { explain } from './explain.js';

/** What answers under `basePath`. Each `path` is below it. */
export interface OwnRoutes {
  /** A path that is not keygait's goes on to the app. */
  serve(path: string, req: Request, res: Response, next: NextFunction): Promise<void>;
  /** Answers an error of the app's own body parser. Any other goes on. */
  serveError(error: unknown, path: string, req: Request, res: Response, next: NextFunction): Promise<void>;
}

/** `enter` gives a request its session and its user. */
export function createOwnRoutes(http: HttpContext, enter: (req: Request, res: Response) => Promise<void>): OwnRoutes {
  const dispatcher = createDispatcher(http);
  const addHeaders = createHeaders(http.options);
  const checkDeployment = watchDeployment(http);

  const routeOf = (req: Request, path: string): Route | undefined =>
    dispatcher.find(req.method, path.replace(/\/$/, ''));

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
    // These files are public, and a trusted page on another site must be able to load them.
    if (http.options.trustedOrigins.length) res.set('Cross-Origin-Resource-Policy', 'cross-origin');
    req.url = path.slice('/assets'.length);
    assets(req, res, (error?: unknown) => {
      req.url = url;
      next(error);
    });
  }

  return {
    async serve(path, req, res, next) {
      const route = routeOf(req, path);
      if (route) return answer(route, req, res);
      if (path.startsWith('/assets/')) return sendAsset(path, req, res, next);
      await enter(req, res);
      next();
    },
    async serveError(error, path, req, res, next) {
      const failure = routeOf(req, path) && bodyFailure(error);
      if (!failure) return next(error);
      await addHeaders(req, res);
      await sendFailure(http, req, res, explain(http, req, failure));
    },
  };
}
