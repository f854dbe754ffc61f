import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Eta } from 'eta';
import type { Request, Response } from 'express';
import { fill } from '../accounts/mail.js';
import type { Reason } from '../meter/index.js';
import { packageFile } from '../package-file.js';
import { addressesOf } from './addresses.js';
import { hasRole, identityOf } from './identity.js';
import type { Site } from './site.js';

export interface ErrorBody {
  code: string;
  message: string;
  reasons?: Reason[];
  retryAfter?: number;
}

/** What a template is given, beside what every page gets. */
export interface View {
  /** The page's path under `basePath`. */
  path?: string;
  data?: unknown;
  values?: Record<string, string>;
  error?: ErrorBody;
}

let standardMessages: Map<string, string> | undefined;

function readMessages(): Map<string, string> {
  const files = readdirSync(packageFile('config')).filter((name) => name.startsWith('messages'));
  return new Map(
    files.flatMap((name) => Object.entries<string>(JSON.parse(readFileSync(packageFile(`config/${name}`), 'utf8')))),
  );
}

export function messageOf(site: Pick<Site, 'wording'>, req: Request, key: string): string | undefined {
  standardMessages ??= readMessages();
  return site.wording(req, key) ?? standardMessages.get(key);
}

/** A client that would take anything, as `fetch` and curl do, gets JSON. */
export const wantsPage = ({ options }: Site, req: Request): boolean =>
  options.pages !== false && req.accepts(['json', 'html']) === 'html';

const engines = new WeakMap<Site, Eta>();

function engineOf(site: Site): Eta {
  if (!engines.has(site)) {
    const views = packageFile('templates');
    const own = site.options.pages ? site.options.pages.directory : undefined;
    const eta = new Eta({ views, cache: true });
    const found = new Map<string, string>();
    // Each file is looked for among the app's first, so that any one page, layout or partial can be replaced.
    eta.resolvePath = (name: string): string => {
      const within = (folder: string): string => resolve(folder, `./${name}.eta`);
      if (!found.has(name)) found.set(name, own && existsSync(within(own)) ? within(own) : within(views));
      return found.get(name)!;
    };
    engines.set(site, eta);
  }
  return engines.get(site)!;
}

export async function sendPage(
  site: Site,
  req: Request,
  res: Response,
  template: string,
  view: View = {},
): Promise<void> {
  const { options } = site;
  const values = view.values ?? {};
  const html = engineOf(site).render(`/${template}`, {
    ...addressesOf(options, req),
    ...view,
    values,
    t: (key: string, given: Record<string, unknown> = {}): string => fill(messageOf(site, req, key) ?? key, given),
    site: options.siteName,
    stylesheet: options.pages ? options.pages.stylesheet : undefined,
    user: identityOf(req)?.user,
    isAdmin: await hasRole(site, req, 'admin'),
    notice: values.notice && messageOf(site, req, `notice.${values.notice}`),
  });
  res.type('html').send(html);
}
