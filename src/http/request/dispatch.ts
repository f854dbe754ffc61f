import type { Request, Response } from 'express';
import { notSignedIn } from '../../accounts/sessions/identity.js';
import { forbidden } from '../../admin/actions.js';
import type { KeygaitError } from '../../errors.js';
import { proveFresh } from '../../flow/fresh-proof.js';
import type { HttpContext } from '../context.js';
import { hasFreshSession, sendToProof, sendToSignIn } from '../guards.js';
import { errorBody, sendFailure, setErrorStatus } from '../pages/failures.js';
import { sendPage, wantsPage, wordingOfPage } from '../pages/render.js';
import { saveVisitor } from '../routes/answers.js';
import { back } from '../routes/fields.js';
import { ROUTES } from '../routes/index.js';
import type { Answer, Route } from '../routes/route.js';
import { hasRole, identityOf } from '../session/identity.js';
import { cookieWouldBeLost } from '../session/supply.js';
import { visitorOf } from '../session/visitor.js';
import { urlsOf } from '../urls.js';
import { parseInput, readBody } from './body.js';
import { refuseIfCrossSite } from './cross-site.js';
import { insecureConnection, withCookieHint } from './deployment.js';
import { explain } from './explain.js';
import { appPageFor } from './mailed-links.js';

const SECRET_FIELDS = /password|^(text|code|sample)$/i;

/** What a page may show again: text only, and nothing secret. */
function valuesOf(req: Request): Record<string, string> {
  const given = Object.entries({ ...req.query, ...(req.method === 'POST' && req.body) });
  return Object.fromEntries(
    given.filter(([name, value]) => typeof value === 'string' && !SECRET_FIELDS.test(name)),
  ) as Record<string, string>;
}

async function run(
  http: HttpContext,
  route: Route,
  req: Request,
  res: Response,
  given: unknown,
): Promise<Answer | undefined> {
  if (route.access && !identityOf(req)) throw notSignedIn();
  if (route.access === 'admin' && !(await hasRole(http, req, 'admin'))) throw forbidden();
  const input = route.input && parseInput(route.input, given);
  const call = { http, services: await http.started(), req, res, visitor: visitorOf(http, req), input };
  const { code } = (input ?? {}) as { code?: string };
  if (!route.takesProof || !code || hasFreshSession(http, req)) return route.handle(call);
  const proved = await proveFresh(call.services, call.visitor, code);
  await saveVisitor(call, proved);
  const answer = await route.handle({ ...call, visitor: proved.visitor });
  // The proof may have been one of the last recovery codes, which brings a new set.
  const { recoveryCodes } = proved.step;
  return answer && recoveryCodes ? { ...answer, body: { recoveryCodes, ...(answer.body as object) } } : answer;
}

/** The page of the form that a request came from, with the choices that were made on it. */
function formOf(route: Route, req: Request): { path: string; values: Record<string, string> } {
  const values = valuesOf(req);
  const named = back.safeParse(values.back).data;
  if (!named) return { path: route.form ?? route.path, values };
  const { pathname, searchParams } = new URL(named, 'http://form.invalid');
  return { path: pathname, values: Object.fromEntries(searchParams) };
}

function formUrlOf({ options }: HttpContext, route: Route, req: Request): string {
  const { path, values } = formOf(route, req);
  const query = String(new URLSearchParams(values));
  return `${urlsOf(options, req).base}${path}${query && `?${query}`}`;
}

export function sendAnswer(
  http: HttpContext,
  req: Request,
  res: Response,
  { body, redirect }: Answer,
  status = 200,
): void {
  if (redirect && wantsPage(http, req)) res.redirect(303, redirect);
  else res.status(status).json(body);
}

export interface Dispatcher {
  find(method: string, path: string): Route | undefined;
  serve(route: Route, req: Request, res: Response): Promise<void>;
  fail(route: Route, req: Request, res: Response, error: unknown): Promise<void>;
}

export function createDispatcher(http: HttpContext): Dispatcher {
  const active = ROUTES.filter((route) => !(route.ownPassword && http.options.secondFactor.signInUrl));
  const routes = new Map(active.map((route) => [`${route.method} ${route.path}`, route]));

  /** Shows a failed form again with its error and its fields. False if its page cannot be shown any more. */
  async function showAgain(route: Route, req: Request, res: Response, failure: KeygaitError): Promise<boolean> {
    const { path, values } = formOf(route, req);
    const page = routes.get(`GET ${path}`);
    if (route.method !== 'POST' || !page?.template || failure.code === 'cross_site_request') return false;
    const answer = await run(http, page, req, res, values).catch(() => undefined);
    if (!answer || answer.redirect || answer.template === 'start-again') return false;
    setErrorStatus(res, failure);
    await sendPage(http, req, res, answer.template ?? page.template, {
      path: page.path,
      data: answer.body,
      extra: answer.extra,
      values,
      error: errorBody(wordingOfPage(http, req, page.template), failure, 'page'),
    });
    return true;
  }

  return {
    find: (method, path) =>
      method === 'OPTIONS' && http.options.trustedOrigins.length
        ? (routes.get(`POST ${path}`) ?? routes.get(`GET ${path}`))
        : routes.get(`${method === 'HEAD' ? 'GET' : method} ${path}`),

    async serve(route, req, res) {
      if (route.method === 'POST') {
        refuseIfCrossSite(http.options, req);
        if (cookieWouldBeLost(req)) throw insecureConnection();
      }
      const appPage = appPageFor(http.options, route, req);
      if (appPage) return res.redirect(303, appPage);
      const answer = await run(http, route, req, res, route.method === 'POST' ? await readBody(req, res) : req.query);
      if (!answer) return;
      // A route that has a page gives it to any client that does not prefer JSON.
      const asPage = route.template && http.options.pages !== false && req.accepts(['html', 'json']) === 'html';
      if (!asPage) return sendAnswer(http, req, res, answer, route.status);
      if (answer.redirect) return res.redirect(303, answer.redirect);
      const { template = route.template!, body: data, extra } = answer;
      await sendPage(http, req, res, template, { path: route.path, data, extra, values: valuesOf(req) });
    },

    async fail(route, req, res, error) {
      const failure = withCookieHint(http, req, explain(http, req, error));
      if (res.headersSent) return void res.destroy();
      if (failure.code === 'not_signed_in' && route.template) return sendToSignIn(http, req, res);
      if (failure.code === 'proof_required') return sendToProof(http, req, res, formUrlOf(http, route, req));
      if (wantsPage(http, req) && req.session && (await showAgain(route, req, res, failure))) return;
      await sendFailure(http, req, res, failure);
    },
  };
}
