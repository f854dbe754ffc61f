import { promisify } from 'node:util';
import type { Request } from 'express';
import type { Visitor } from '../../accounts/visitor.js';

/** All that keygait keeps in a session, under the key `keygait`. */
export interface SessionRecord extends Pick<Visitor, 'loginId' | 'pendingId' | 'claimHash'> {
  returnTo?: string | undefined;
  /** Who the app's Passport had in this session when the login began. */
  passportUser?: string | undefined;
}

export type Contents = { keygait?: SessionRecord; passport?: { user?: unknown }; returnTo?: unknown };

export const contentsOf = (req: Request): Contents => req.session as Contents;
export const recordOf = (req: Request): SessionRecord => contentsOf(req).keygait ?? {};
export const passportUserOf = (req: Request): string | undefined => JSON.stringify(contentsOf(req).passport?.user);

export function updateRecord(req: Request, changes: SessionRecord): void {
  contentsOf(req).keygait = { ...recordOf(req), ...changes };
}

export const saveSession = (req: Request): Promise<void> =>
  promisify(req.session.save)
    .call(req.session)
    .then(() => {});

/** Requests whose session was given its id in this request. Nobody has seen that id, so it needs no other. */
export const withUnseenId: WeakSet<Request> = new WeakSet();

/** Gives the session a new id. Neither keygait's record nor Passport's user is ever carried over. */
export async function renewSession(req: Request, appData: 'keep' | 'drop'): Promise<void> {
  const { cookie, keygait, passport, ...kept } = req.session as Contents & { cookie?: unknown };
  if (!withUnseenId.has(req)) await promisify(req.session.regenerate).call(req.session);
  for (const name of Object.keys(req.session)) if (name !== 'cookie') Reflect.deleteProperty(req.session, name);
  if (appData === 'keep') Object.assign(req.session, kept);
}
