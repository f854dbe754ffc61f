import type { Identity } from './sessions/identity.js';

/** Who is asking: where from, and what their session and cookies hold. */
export interface Visitor {
  /** The network, not the machine: an IPv4 address, or an IPv6 /56. */
  ip: string;
  /** The browser's name, such as "Firefox on Linux". */
  agent: string;
  /** The language that the request asks for, if the site offers it. */
  language?: string | undefined;
  /** The origin of the page that made the request, if the browser named one, and the origin that it was sent to. */
  pageOrigin?: string | undefined;
  requestOrigin?: string | undefined;
  /** What the client says that it can do, such as `passkey`. It decides what is offered, and never what is allowed. */
  supports?: string[] | undefined;
  /** Handed to the app's event listeners. The flows never look inside it. */
  request?: unknown;
  pendingId?: string | undefined;
  loginId?: string | undefined;
  /** Who `loginId` is, where a transaction on their account has just found it. */
  identity?: Identity | undefined;
  /** The hash of the token of a link that allows an enrolment. */
  claimHash?: string | undefined;
  /** Random, and kept in a cookie. It tells one browser from another, whether or not any account knows it. */
  browserToken?: string | undefined;
  /** The cookie that format 1 gave to a browser that had signed in. */
  seenToken?: string | undefined;
  /** Set by a flow to start the browser's cookies' lifetime again. */
  renewCookies?: boolean | undefined;
  /** Set by a step: whether its account's owner has agreed to have their typing timed. */
  mayBeTimed?: boolean;
}

/** For changes that come from code or from an admin. */
export const NO_VISITOR: Visitor = { ip: '', agent: '' };
