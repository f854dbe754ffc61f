import type { Request, RequestHandler, Response } from 'express';
import expressSession from 'express-session';
import { KeygaitError } from '../../errors.js';
import type { LiveLogin } from '../../store/logins.js';
import { deriveKey } from '../../store/sealer.js';
import { randomId } from '../../store/tokens.js';
import type { HttpContext, ResolvedOptions } from '../context.js';
import { runMiddleware } from '../request/run-middleware.js';
import { recordOf, withUnseenId } from './record.js';
import { DatabaseSessions } from './store.js';

function ownSessions({ secret, origin, session }: ResolvedOptions, database: DatabaseSessions): RequestHandler {
  const secure =
    session.cookie?.secure ?? (origin?.startsWith('https:') || session.cookie?.sameSite === 'none' || 'auto');
  return expressSession({
    // The prefix stops a sibling subdomain from planting a cookie.
    name: secure === true && !session.cookie?.domain ? '__Host-keygait.sid' : 'keygait.sid',
    secret: secret.map((each) => deriveKey(each, 'session cookie').toString('base64url')),
    store: session.store ?? database,
    genid(req) {
      withUnseenId.add(req);
      return randomId();
    },
    resave: false,
    saveUninitialized: false,
    cookie: { httpOnly: true, sameSite: 'lax', maxAge: 1000 * session.absoluteSeconds, ...session.cookie, secure },
  });
}

const supplied = new WeakSet<Request>();

/** Whether the session is keygait's own, and its cookie would not be set on this connection. */
export const cookieWouldBeLost = (req: Request): boolean =>
  supplied.has(req) && req.session.cookie.secure === true && !req.secure;

function refuseSession(): never {
  throw new KeygaitError(
    'unsupported_session',
    'req.session is not from express-session. cookie-session cannot regenerate or revoke a session: replace it with express-session, or remove it and keygait supplies one.',
  );
}

/** cookie-session sets this just before it replaces `req.session`, after which no reply could be ended. */
const LATE_COOKIE_SESSION = { set: refuseSession, configurable: true };

/**
 * Uses the app's express-session where it has run, and supplies one where it has not. Gives the session's login, if
 * that was read with it.
 */
export function createSessions(http: HttpContext): (req: Request, res: Response) => Promise<LiveLogin | undefined> {
  const database = new DatabaseSessions(http);
  const own = ownSessions(http.options, database);
  return async (req, res) => {
    const lacked = !req.session;
    if (lacked) {
      supplied.add(req);
      await runMiddleware(own, req, res);
      Object.defineProperty(req, 'sessionOptions', LATE_COOKIE_SESSION);
    }
    if (!req.session) throw new KeygaitError('database_unavailable', 'The session store is not connected.');
    if (!req.sessionStore || typeof req.session.regenerate !== 'function') refuseSession();
    return lacked ? database.logins.get(recordOf(req)) : undefined;
  };
}
