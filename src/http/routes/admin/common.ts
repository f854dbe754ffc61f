// What the console's routes have in common. Each change has a page that confirms it, whose URL holds all that was
// chosen. A browser that must first give a proof is sent back to that page, and so loses nothing.
import * as z from 'zod';
import { proofRequired } from '../../../accounts/sessions/identity.js';
import { MAX_NAME_LENGTH, type User } from '../../../accounts/user.js';
import type { Admin } from '../../../admin/actions.js';
import { KeygaitError } from '../../../errors.js';
import { hasFreshSession } from '../../guards.js';
import { wantsPage } from '../../pages/render.js';
import { identityOf } from '../../session/identity.js';
import { withQuery } from '../../urls.js';
import { pageUrl } from '../answers.js';
import { line, numeric, optional } from '../fields.js';
import type { Answer, Call } from '../route.js';

export const VIEW = { method: 'GET', access: 'admin' } as const;
export const CONFIRMATION = { ...VIEW, template: 'admin/confirm' } as const;
export const CHANGE = { method: 'POST', access: 'admin', takesProof: true } as const;

export const ofUser = z.object({ id: line(MAX_NAME_LENGTH) });
export const ofPeriod = z.object({
  days: optional(numeric(z.int().min(1))).describe('Days to look back, today included. Default: all.'),
});

/** Where the app decides who is an admin, it has just been asked: its answer cannot be had inside a transaction. */
export function adminOf({ http, services, req, visitor }: Call): Admin {
  const hasRole = ({ roles }: User): boolean => http.options.isAdmin !== undefined || roles.includes('admin');
  return { services, visitor, user: identityOf(req)!.user, hasRole };
}

/** A page that confirms a change asks for the proof first, so that its button then works at once. */
export function askForProofFirst({ http, req }: Call): void {
  if (req.method === 'GET' && wantsPage(http, req) && !hasFreshSession(http, req)) throw proofRequired();
}

/** A form must come from the page that confirms it. A program that sends JSON has made no stray click. */
export function requireConfirmedForm({ http, req, input }: Call<{ confirm?: boolean | undefined }>): void {
  if (wantsPage(http, req) && !input.confirm) {
    throw new KeygaitError('confirmation_required', 'Nothing has changed yet. Read what this does, then confirm it.');
  }
}

export function backToUser(call: Call<{ id: string }>, notice: string): Answer {
  const redirect = withQuery(pageUrl(call, '/admin/user', `admin_${notice}`), 'id', call.input.id);
  return { body: { ok: true }, redirect };
}
