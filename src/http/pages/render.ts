import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Eta } from 'eta';
import type { Request, Response } from 'express';
import { nameBrowser, type Wording } from '../../languages/wording.js';
import type { Reason } from '../../meter/index.js';
import { packageFile } from '../../package-file.js';
import type { HttpContext } from '../context.js';
import { hasRole, identityOf } from '../session/identity.js';
import { safeReturn, urlsOf, withReturn } from '../urls.js';

export interface ErrorBody {
  code: string;
  message: string;
  reasons?: Reason[];
  retryAfter?: number;
  /** For the developer: what in the site's set-up may have caused it. */
  hint?: string;
}

/** What a template is given, beside what every page gets. */
export interface View {
  /** The page's path under `basePath`. */
  path?: string;
  data?: unknown;
  /** What the page needs that is no part of the JSON reply. */
  extra?: object | undefined;
  values?: Record<string, string>;
  error?: ErrorBody;
}

/** A client that would take anything, as `fetch` and curl do, gets JSON. */
export const wantsPage = ({ options }: HttpContext, req: Request): boolean =>
  options.pages !== false && req.accepts(['json', 'html']) === 'html';

const engines = new WeakMap<HttpContext, Eta>();

function engineOf(http: HttpContext): Eta {
  if (!engines.has(http)) {
    const views = packageFile('templates');
    const own = http.options.pages ? http.options.pages.directory : undefined;
    const eta = new Eta({ views, cache: true });
    const found = new Map<string, string>();
    // Each file is looked for among the app's first, so that any one page, layout or partial can be replaced.
    eta.resolvePath = (name: string): string => {
      const within = (folder: string): string => resolve(folder, `./${name}.eta`);
      return found.getOrInsertComputed(name, () => (own && existsSync(within(own)) ? within(own) : within(views)));
    };
    engines.set(http, eta);
  }
  return engines.get(http)!;
}

/** The console and the demo ship in English alone. */
export function wordingOfPage({ languages }: HttpContext, req: Request, template: string): Wording {
  const englishPart = /^(admin|demo)\b/.exec(template)?.[0];
  return englishPart ? languages.wordingOfEnglishPage(req, `${englishPart}.`) : languages.wordingFor(req);
}

export async function sendPage(
  http: HttpContext,
  req: Request,
  res: Response,
  template: string,
  view: View = {},
): Promise<void> {
  const { options } = http;
  const urls = urlsOf(options, req);
  const values = view.values ?? {};
  const wording = wordingOfPage(http, req, template);
  const html = engineOf(http).render(`/${template}`, {
    ...urls,
    ...view,
    extra: view.extra ?? {},
    isRefusedPost: req.method === 'POST' && view.error !== undefined,
    returnUrl: safeReturn(options, values.returnTo),
    forgotUrl: options.links.forgot ?? (options.secondFactor.signInUrl ? undefined : `${urls.base}/forgot`),
    helpUrl: options.helpUrl,
    changePasswordUrl: options.secondFactor.changePasswordUrl,
    values,
    returnQuery: values.returnTo ? withReturn('', values.returnTo) : '',
    t: wording.text,
    nameBrowser: (agent: string): string => nameBrowser(wording, agent) || wording.text('account.unknown_browser'),
    site: options.siteName,
    stylesheet: options.pages ? options.pages.stylesheet : undefined,
    user: identityOf(req)?.user,
    isAdmin: await hasRole(http, req, 'admin'),
    notice: values.notice && wording.find([`notice.${values.notice}`]),
  });
  res.type('html').send(html);
}
