import Bowser from 'bowser';
import { parse as parseCookies } from 'cookie';
import type { Request, Response } from 'express';
import ipaddr from 'ipaddr.js';
import { REMEMBER_MS } from '../../accounts/logins.js';
import type { Visitor } from '../../accounts/services.js';
import { DAY_MS } from '../../store/attempts.js';
import { recordOf } from './record.js';

const COOKIES = {
  browserToken: { name: 'keygait.browser', maxAge: REMEMBER_MS },
  seenToken: { name: 'keygait.seen', maxAge: 365 * DAY_MS },
} as const;

/** A home is given a whole IPv6 /56, so any address in it counts as the same client. */
export function networkOf(req: Request): string {
  // Some proxies add the client's port.
  const text = (req.ip ?? '').replace(/^([\d.]+):\d+$|^\[(.+)\](?::\d+)?$/, '$1$2');
  if (!ipaddr.isValid(text)) return 'unknown';
  const address = ipaddr.process(text);
  return address.kind() === 'ipv4'
    ? address.toString()
    : `${ipaddr.IPv6.networkAddressFromCIDR(`${address.toString().split('%')[0]}/56`)}/56`;
}

function agentOf(req: Request): string {
  const header = req.headers['user-agent']?.slice(0, 300);
  if (!header) return '';
  const parser = Bowser.getParser(header, true);
  return [parser.getBrowserName(), parser.getOSName()].filter(Boolean).join(' on ').slice(0, 60);
}

export function visitorOf(req: Request): Visitor {
  const { loginId, pendingId, claimHash } = recordOf(req);
  const cookies = parseCookies(req.headers.cookie ?? '');
  return {
    address: networkOf(req),
    agent: agentOf(req),
    loginId,
    pendingId,
    claimHash,
    browserToken: cookies[COOKIES.browserToken.name],
    seenToken: cookies[COOKIES.seenToken.name],
  };
}

/** These cookies outlive the session, and go wherever its cookie goes. */
export function updateCookies(req: Request, res: Response, before: Visitor, after: Visitor): void {
  const { domain, sameSite, secure } = req.session.cookie;
  const scope = {
    httpOnly: true,
    domain,
    sameSite: sameSite === 'none' ? 'none' : 'lax',
    secure: secure === true || req.secure,
  } as const;
  for (const field of ['browserToken', 'seenToken'] as const) {
    const { name, maxAge } = COOKIES[field];
    const value = after[field];
    if (value === before[field]) continue;
    if (value) res.cookie(name, value, { ...scope, maxAge });
    else res.clearCookie(name, scope);
  }
}
