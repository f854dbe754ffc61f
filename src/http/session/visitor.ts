import Bowser from 'bowser';
import { parseCookie } from 'cookie';
import type { CookieOptions, Request, Response } from 'express';
import ipaddr from 'ipaddr.js';
import { KNOWN_MS } from '../../accounts/sessions/browser-tokens.js';
import type { Visitor } from '../../accounts/visitor.js';
import type { HttpContext } from '../context.js';
import { recordOf } from './record.js';

const BROWSER_COOKIES = { browserToken: 'keygait.browser', seenToken: 'keygait.seen' } as const;
/** Tells signin.js to send no timings, since a sign-in form cannot know whether its user has agreed to them. */
const UNTIMED_COOKIE = 'keygait.untimed';

/** Every sign-up and sign-in leaves this cookie, in a browser that takes cookies. */
export const hasBrowserCookie = (req: Request): boolean => BROWSER_COOKIES.browserToken in cookiesOf(req);

/** A home is given a whole IPv6 /56, so any address in it counts as the same client. */
export function networkOf(req: Request): string {
  // Some proxies add the client's port.
  const text = (req.ip ?? '').replace(/^([\d.]+):\d+$|^\[(.+)\](?::\d+)?$/, '$1$2');
  if (!ipaddr.isValid(text)) return 'unknown';
  const ip = ipaddr.process(text);
  return ip.kind() === 'ipv4'
    ? ip.toString()
    : `${ipaddr.IPv6.networkAddressFromCIDR(`${ip.toString().split('%')[0]}/56`)}/56`;
}

function agentOf(req: Request): string {
  const header = req.headers['user-agent']?.slice(0, 300);
  if (!header) return '';
  const parser = Bowser.getParser(header, true);
  return [parser.getBrowserName(), parser.getOSName()].filter(Boolean).join(' on ').slice(0, 60);
}

export const cookiesOf = (req: Request): Record<string, string | undefined> => parseCookie(req.headers.cookie ?? '');

/** What a request says of its visitor without a session, as a socket's upgrade does. */
export function sessionlessVisitorOf(req: Request): Visitor {
  const cookies = cookiesOf(req);
  const [browserToken, seenToken] = Object.values(BROWSER_COOKIES).map((name) => cookies[name] || undefined);
  return { ip: networkOf(req), agent: agentOf(req), request: req, browserToken, seenToken };
}

/** A script says so in a header. keygait's pages say so in a cookie, which must not speak for the app's own scripts. */
function supportsOf(req: Request): string[] | undefined {
  const cookie = cookiesOf(req)['keygait.supports'];
  const list = req.get('Keygait-Supports') ?? (cookie && req.accepts(['json', 'html']) === 'html' ? cookie : undefined);
  return list?.split(/[\s,]+/);
}

export function visitorOf({ languages }: HttpContext, req: Request): Visitor {
  const { loginId, pendingId, claimHash } = recordOf(req);
  const { origin, host } = req.headers;
  const origins = { pageOrigin: origin === 'null' ? undefined : origin, requestOrigin: `${req.protocol}://${host}` };
  const asks = { supports: supportsOf(req), language: languages.askedBy(req) };
  return { ...sessionlessVisitorOf(req), ...origins, ...asks, loginId, pendingId, claimHash };
}

/** keygait's other cookies go wherever the session's does. */
export function cookieScope(req: Request): CookieOptions {
  const { domain, sameSite, secure } = req.session.cookie;
  return {
    httpOnly: true,
    domain,
    sameSite: sameSite === 'none' ? 'none' : 'lax',
    secure: secure === true || req.secure,
  };
}

/** These cookies outlive the session. */
export function updateBrowserCookies(req: Request, res: Response, before: Visitor, after: Visitor): void {
  for (const field of ['browserToken', 'seenToken'] as const) {
    const value = after[field];
    if (!value || (value === before[field] && !after.renewCookies)) continue;
    res.cookie(BROWSER_COOKIES[field], value, { ...cookieScope(req), maxAge: KNOWN_MS });
  }
  if (after.mayBeTimed && cookiesOf(req)[UNTIMED_COOKIE]) res.clearCookie(UNTIMED_COOKIE, cookieScope(req));
  if (after.mayBeTimed === false && after.loginId) {
    res.cookie(UNTIMED_COOKIE, '1', { ...cookieScope(req), httpOnly: false, maxAge: KNOWN_MS });
  }
}
