import type { Request, Response } from 'express';
import passport from 'passport';
import type { Services } from '../../accounts/services.js';
import { type Identity, identify } from '../../accounts/sessions/identity.js';
import { NO_VISITOR, type Visitor } from '../../accounts/visitor.js';
import { signOut } from '../../flow/steps/current-step.js';
import type { LiveLogin } from '../../store/logins.js';
import type { HttpContext } from '../context.js';
import { contentsOf, passportUserOf, recordOf, renewSession, saveSession, updateRecord } from './record.js';

/** Kept apart from `req.user`, which any other middleware may set. */
const identities = new WeakMap<Request, Identity>();

/** Requests in which another strategy has since logged someone in, so that `req.user` is no longer the identity. */
const displaced = new WeakSet<Request>();

/** False once the app's Passport has another user in the session than when the login began, or has dropped its own. */
const passportAgrees = (req: Request): boolean => recordOf(req).passportUser === passportUserOf(req);

export const identityOf = (req: Request): Identity | undefined =>
  req.session && !displaced.has(req) && passportAgrees(req) ? identities.get(req) : undefined;

const ownPassport = new passport.Passport().initialize({ compat: false });

/** `initialize` points `req.login` at its own instance, so it runs only where the app's has not. */
function addPassport({ options }: HttpContext, req: Request, res: Response): void {
  if (!req.login) (options.passport?.initialize() ?? ownPassport)(req, res, () => {});
}

type Done = (error?: unknown) => void;

/**
 * Without this, anyone signed in could add a stolen password to a request, for a strategy such as HTTP Basic, and
 * pass `auth.required` as its owner. An app that logs its own user in again, to refresh them, keeps the login.
 */
function hookLogin(req: Request): void {
  const passportLogin = req.login.bind(req);
  const login = (user: Express.User, options?: passport.LogInOptions | Done, callback?: Done): void => {
    const [settings, done] = typeof options === 'function' ? [{ session: true }, options] : [options, callback];
    const record = recordOf(req);
    displaced.add(req);
    passportLogin(user, settings!, (error) => {
      const sameUser = record.passportUser !== undefined && record.passportUser === passportUserOf(req);
      if (error || settings?.session === false || !sameUser) return done?.(error);
      displaced.delete(req);
      updateRecord(req, record);
      req.session.save(done);
    });
  };
  req.login = login;
  req.logIn = login;
}

/** Makes `req.logout()` revoke the login, so that a request in flight cannot save it back. */
function hookLogout(services: Services, req: Request): void {
  const passportLogout = req.logout.bind(req);
  const logout = (options: passport.LogOutOptions | Done, callback?: Done): void => {
    const done =
      typeof options === 'function'
        ? options
        : (callback ?? ((error): void => void (error && services.emit('error', error as Error))));
    signOut(services, { ...NO_VISITOR, ...recordOf(req), request: req })
      .then(() => {
        identities.delete(req);
        delete contentsOf(req).keygait;
        passportLogout(typeof options === 'object' ? options : {}, done);
      })
      .catch(done);
  };
  req.logout = logout;
  req.logOut = logout;
}

/** False if `loadUser` does not know the user. */
async function setRequestUser(
  http: HttpContext,
  services: Services,
  req: Request,
  identity: Identity,
): Promise<boolean> {
  const { loadUser } = http.options;
  // Where the app's Passport holds the login, the user that it has loaded stands.
  const appUser = passportUserOf(req) === undefined ? undefined : req.user;
  const user = loadUser
    ? await loadUser(identity.user, req)
    : (appUser ?? { ...identity.user, roles: [...identity.user.roles] });
  if (!user) return false;
  req.login(user as Express.User, { session: false }, () => {});
  if (!identities.has(req)) {
    hookLogin(req);
    hookLogout(services, req);
  }
  identities.set(req, identity);
  displaced.delete(req);
  return true;
}

async function forget(req: Request, appData: 'keep' | 'drop'): Promise<void> {
  await renewSession(req, appData);
  identities.delete(req);
  req.user = undefined;
}

/** Finds who a request is from. A session whose login has ended loses everything, the app's own login included. */
export async function identifyRequest(
  http: HttpContext,
  services: Services,
  req: Request,
  res: Response,
  login?: LiveLogin,
): Promise<void> {
  addPassport(http, req, res);
  const { loginId } = recordOf(req);
  if (!loginId) return;
  if (!passportAgrees(req)) {
    // Another strategy has put someone else in this session; they did not pass the second factor.
    delete contentsOf(req).keygait;
    return;
  }
  const identity = await identify(services, loginId, login);
  if (!identity || !(await setRequestUser(http, services, req, identity))) await forget(req, 'drop');
}

async function rotateSession(
  http: HttpContext,
  services: Services,
  req: Request,
  identity: Identity | undefined,
): Promise<void> {
  const previous = identities.get(req);
  await forget(req, previous && previous.user.id !== identity?.user.id ? 'drop' : 'keep');
  if (!identity) return;
  const { cookie, ...appData } = req.session;
  try {
    await http.options.secondFactor.onSignIn?.(req, identity.user);
    // Passport's `req.login` starts an empty session.
    Object.assign(req.session, { ...appData, ...req.session });
    if (!(await setRequestUser(http, services, req, identity)))
      throw new Error('loadUser gave no user for a completed sign-in.');
  } catch (error) {
    await forget(req, 'drop');
    throw error;
  }
}

/** Stores what a step has made of the visitor. The session has a new id whenever it gains or loses any right. */
export async function saveAuthState(
  http: HttpContext,
  services: Services,
  req: Request,
  before: Visitor,
  after: Visitor,
): Promise<void> {
  const { loginId, pendingId, claimHash } = after;
  const { returnTo } = recordOf(req);
  if (loginId === before.loginId && pendingId === before.pendingId && claimHash === before.claimHash) return;
  if (loginId !== before.loginId || !loginId)
    await rotateSession(http, services, req, loginId ? after.identity : undefined);
  if (!loginId && !pendingId && !claimHash) return;
  updateRecord(req, { loginId, pendingId, claimHash, returnTo, passportUser: passportUserOf(req) });
  await saveSession(req);
}

export async function hasRole({ options }: HttpContext, req: Request, role: string): Promise<boolean> {
  const user = identityOf(req)?.user;
  if (!user) return false;
  return role === 'admin' && options.isAdmin ? (await options.isAdmin(user, req)) === true : user.roles.includes(role);
}

/** Undoes a Passport login that the app made on the password alone, whatever becomes of the second factor. */
export async function dropAppLogin(req: Request): Promise<void> {
  if (passportAgrees(req)) return;
  delete contentsOf(req).passport;
  req.user = undefined;
  await saveSession(req);
}
