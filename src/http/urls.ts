import type { Request } from 'express';
import type { ResolvedOptions } from './context.js';

const mounts = new WeakMap<Request, string>();

/** `req.baseUrl` changes as a request moves through routers, so it is noted while it is keygait's own. */
export function noteMount(req: Request): void {
  mounts.set(req, req.baseUrl);
}

export const hasPassedKeygait = (req: Request): boolean => mounts.has(req);

/** The path that a proxy strips before the app sees a request: that of `origin`, less the mount point. */
function prefixFor({ origin }: ResolvedOptions, mountPath: string): string {
  const path = origin ? new URL(origin).pathname.replace(/\/+$/, '') : '';
  return mountPath && path.endsWith(mountPath) ? path.slice(0, -mountPath.length) : path;
}

export const baseFor = (options: ResolvedOptions, mountPath: string): string =>
  prefixFor(options, mountPath) + mountPath + options.basePath;

export interface Urls {
  /** The public path of `basePath`. */
  base: string;
  home: string;
  signInUrl: string;
  /** The public path of this request. */
  here: string;
}

export function urlsOf(options: ResolvedOptions, req: Request): Urls {
  const mountPath = mounts.get(req) ?? '';
  const prefix = prefixFor(options, mountPath);
  const base = baseFor(options, mountPath);
  const signInUrl = options.secondFactor.signInUrl ?? `${base}/login`;
  return { base, home: `${prefix}${mountPath}/`, signInUrl, here: prefix + req.originalUrl };
}

export function withQuery(url: string, name: string, value: string): string {
  return `${url}${url.includes('?') ? '&' : '?'}${name}=${encodeURIComponent(value)}`;
}

export function isTrustedOrigin({ origin, trustedOrigins }: ResolvedOptions, candidate: string): boolean {
  return trustedOrigins.includes(candidate) || (origin !== undefined && new URL(origin).origin === candidate);
}

const HERE = 'http://return.invalid';

/** A return address that stays on this site or a trusted one, as a browser would read it. */
export function safeReturn(options: ResolvedOptions, value: unknown): string | undefined {
  if (typeof value !== 'string' || value.length > 2048 || !/^(\/|https?:)/.test(value) || !URL.canParse(value, HERE)) {
    return undefined;
  }
  const url = new URL(value, HERE);
  if (url.origin !== HERE) return isTrustedOrigin(options, url.origin) ? url.href : undefined;
  // `/.//host` parses to the path `//host`, which a browser would take for another site.
  return url.pathname.startsWith('//') ? undefined : url.pathname + url.search + url.hash;
}
