import type { Request, Response } from 'express';
import { notSignedIn } from '../accounts/logins.js';
import { KeygaitError } from '../errors.js';
import { parseInput, readBody } from './body.js';
import { isCrossSite } from './cross-site.js';
import { insecureConnection } from './deployment.js';
import { errorBody, explain, sendFailure, setErrorStatus } from './failures.js';
import { forbidden, turnAway } from './guards.js';
import { hasRole, identityOf } from './identity.js';
import { sendPage, wantsPage } from './pages.js';
import type { Answer, Route } from './route.js';
import { ROUTES } from './routes/index.js';
import { cookieWouldBeLost } from './session.js';
import type { Site } from './site.js';
import { visitorOf } from './visitor.js';

const SECRET_FIELDS = /password|^(text|code|sample)$/i;

/** What a page may show again: text only, and nothing secret. */
function valuesOf(req: Request): Record<string, string> {
  const given = Object.entries({ ...req.query, ...(req.method === 'POST' && req.body) });
  return Object.fromEntries(
    given.filter(([name, value]) => typeof value === 'string' && !SECRET_FIELDS.test(name)),
  ) as Record<string, string>;
}

async function run(site: Site, route: Route, req: Request, res: Response, given: unknown): Promise<Answer | undefined> {
  if (route.access && !identityOf(req)) throw notSignedIn();
  if (route.access === 'admin' && !(await hasRole(site, req, 'admin'))) throw forbidden();
  const input = route.input && parseInput(route.input, given);
  return route.handle({ site, core: await site.started(), req, res, visitor: visitorOf(req), input });
}

export function sendAnswer(site: Site, req: Request, res: Response, { body, redirect }: Answer, status = 200): void {
  if (redirect && wantsPage(site, req)) res.redirect(303, redirect);
  else res.status(status).json(body);
}

export interface Dispatcher {
  find(method: string, path: string): Route | undefined;
  serve(route: Route, req: Request, res: Response): Promise<void>;
  fail(route: Route, req: Request, res: Response, error: unknown): Promise<void>;
}

export function createDispatcher(site: Site): Dispatcher {
  const active = ROUTES.filter((route) => !(route.ownPassword && site.options.secondFactor.signInUrl));
  const routes = new Map(active.map((route) => [`${route.method} ${route.path}`, route]));

  /** Shows a failed form again with its error and its fields. False if its page cannot be shown any more. */
  async function showAgain(route: Route, req: Request, res: Response, failure: KeygaitError): Promise<boolean> {
    const page = routes.get(`GET ${route.form ?? route.path}`);
    if (route.method !== 'POST' || !page?.template || failure.code === 'cross_site_request') return false;
    const values = valuesOf(req);
    const answer = await run(site, page, req, res, values).catch(() => undefined);
    if (!answer || answer.redirect) return false;
    setErrorStatus(res, failure);
    await sendPage(site, req, res, page.template, {
      path: page.path,
      data: answer.body,
      values,
      error: errorBody(site, req, failure),
    });
    return true;
  }

  return {
    find: (method, path) =>
      method === 'OPTIONS' && site.options.trustedOrigins.length
        ? (routes.get(`POST ${path}`) ?? routes.get(`GET ${path}`))
        : routes.get(`${method === 'HEAD' ? 'GET' : method} ${path}`),

    async serve(route, req, res) {
      if (route.method === 'POST') {
        if (isCrossSite(site.options, req)) {
          throw new KeygaitError(
            'cross_site_request',
            'This request came from another site, which is not in trustedOrigins.',
          );
        }
        if (cookieWouldBeLost(req)) throw insecureConnection();
      }
      const answer = await run(site, route, req, res, route.method === 'POST' ? await readBody(req, res) : req.query);
      if (!answer) return;
      // A route that has a page gives it to any client that does not prefer JSON.
      const asPage = route.template && site.options.pages !== false && req.accepts(['html', 'json']) === 'html';
      if (!asPage) return sendAnswer(site, req, res, answer, route.status);
      if (answer.redirect) return res.redirect(303, answer.redirect);
      await sendPage(site, req, res, route.template!, { path: route.path, data: answer.body, values: valuesOf(req) });
    },

    async fail(route, req, res, error) {
      const failure = explain(site, error);
      if (res.headersSent) return void res.destroy();
      if (failure.code === 'not_signed_in' && route.template) return turnAway(site, req, res);
      if (wantsPage(site, req) && req.session && (await showAgain(route, req, res, failure))) return;
      await sendFailure(site, req, res, failure);
    },
  };
}
