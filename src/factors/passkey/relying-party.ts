import ipaddr from 'ipaddr.js';
import type { Settings } from '../../accounts/settings.js';
import type { Visitor } from '../../accounts/visitor.js';

/** Where a passkey is made or used. */
export interface RelyingParty {
  /** The domain that browsers tie the passkey to. */
  id: string;
  /** The origin of the page. */
  origin: string;
}

const isWithin = (hostname: string, domain: string): boolean => hostname === domain || hostname.endsWith(`.${domain}`);

/** Browsers allow passkeys on a domain name alone, and only over HTTPS or on localhost. */
function allowsPasskeys({ protocol, hostname }: URL): boolean {
  const isIp = hostname.startsWith('[') || ipaddr.isValid(hostname);
  return !isIp && (protocol === 'https:' || (protocol === 'http:' && isWithin(hostname, 'localhost')));
}

/**
 * The relying party of the visitor's page, if passkeys can work there. Its id is the host of the `origin` option
 * wherever a browser would accept that, so that it stays the same when `trustedOrigins` changes.
 */
export function relyingPartyOf({ origin, trustedOrigins }: Settings, visitor: Visitor): RelyingParty | undefined {
  const pageUrl = visitor.pageOrigin ?? origin ?? visitor.requestOrigin ?? '';
  if (!URL.canParse(pageUrl)) return undefined;
  const page = new URL(pageUrl);
  const site = new URL(origin ?? page);
  if (!allowsPasskeys(page) || ![site.origin, ...trustedOrigins].includes(page.origin)) return undefined;
  return { id: isWithin(page.hostname, site.hostname) ? site.hostname : page.hostname, origin: page.origin };
}

/**
 * The origins whose pages may use a passkey. A request can name any host, so with no `origin` option the passkey is
 * held to the origin that it was made on. On localhost the port may change.
 */
export function originsFor(settings: Settings, visitor: Visitor, madeOn: RelyingParty): string[] {
  const here = relyingPartyOf(settings, visitor);
  const local = here?.id === madeOn.id && isWithin(madeOn.id, 'localhost') ? [here.origin] : [];
  return [new URL(settings.origin ?? madeOn.origin).origin, ...settings.trustedOrigins, ...local];
}
