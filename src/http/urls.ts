import type { Request } from 'express';

/** The pages that mail and invitations link to. */
export type LinkedPage = 'register' | 'confirm' | 'claim' | 'forgot' | 'reset' | 'account';
export type Links = { [Page in LinkedPage]?: string | undefined };

/** The options that URLs are built from. */
export interface UrlOptions {
  basePath: string;
  origin?: string | undefined;
  trustedOrigins: string[];
  links: Links;
  secondFactor: { signInUrl?: string | undefined };
}

const mounts = new WeakMap<Request, string>();

/** `req.baseUrl` changes as a request moves through routers, so it is noted while it is keygait's own. */
export function noteMount(req: Request): void {
  mounts.set(req, req.baseUrl);
}

export const hasPassedKeygait = (req: Request): boolean => mounts.has(req);

/** The path that a proxy strips before the app sees a request: that of `origin`, less the mount point. */
function prefixFor({ origin }: UrlOptions, mountPath: string): string {
  const path = origin ? new URL(origin).pathname.replace(/\/+$/, '') : '';
  return mountPath && path.endsWith(mountPath) ? path.slice(0, -mountPath.length) : path;
}

export const baseFor = (options: UrlOptions, mountPath: string): string =>
  prefixFor(options, mountPath) + mountPath + options.basePath;

export interface Urls {
  /** The public path of `basePath`. */
  base: string;
  home: string;
  signInUrl: string;
  /** The public path of this request. */
  here: string;
}

export function urlsOf(options: UrlOptions, req: Request): Urls {
  const mountPath = mounts.get(req) ?? '';
  const prefix = prefixFor(options, mountPath);
  const base = baseFor(options, mountPath);
  const signInUrl = options.secondFactor.signInUrl ?? `${base}/login`;
  return { base, home: `${prefix}${mountPath}/`, signInUrl, here: prefix + req.originalUrl };
}

export function withQuery(url: string, name: string, value: string): string {
  return `${url}${url.includes('?') ? '&' : '?'}${name}=${encodeURIComponent(value)}`;
}

/** The URL of the app's own page for a path of keygait's, with the path's query, if `links` names one. */
export function appLinkTo({ links, origin }: UrlOptions, path: string): string | undefined {
  const [name, query] = path.slice(1).split('?');
  const page = links[name as LinkedPage];
  if (!page) return undefined;
  const url = page.startsWith('/') && origin ? new URL(origin).origin + page : page;
  return query ? `${url}${url.includes('?') ? '&' : '?'}${query}` : url;
}

export function isTrustedOrigin({ origin, trustedOrigins }: UrlOptions, candidate: string): boolean {
  return trustedOrigins.includes(candidate) || (origin !== undefined && new URL(origin).origin === candidate);
}

/** Servers refuse a request line of 8 kB or more, so a longer return URL is dropped and the visitor goes home. */
const MAX_RETURN_LENGTH = 7000;

export const withReturn = (url: string, returnTo: string): string =>
  encodeURIComponent(returnTo).length > MAX_RETURN_LENGTH ? url : withQuery(url, 'returnTo', returnTo);

const HERE = 'http://return.invalid';

/** A return URL that stays on this site or a trusted one, as a browser would read it. */
export function safeReturn(options: UrlOptions, value: unknown): string | undefined {
  if (
    typeof value !== 'string' ||
    value.length > MAX_RETURN_LENGTH ||
    !/^(\/|https?:)/.test(value) ||
    !URL.canParse(value, HERE)
  ) {
    return undefined;
  }
  const url = new URL(value, HERE);
  if (url.origin !== HERE) return isTrustedOrigin(options, url.origin) ? url.href : undefined;
  // `/.//host` parses to the path `//host`, which a browser would take for another site.
  return url.pathname.startsWith('//') ? undefined : url.pathname + url.search + url.hash;
}
