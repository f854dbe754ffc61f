// A reset link is stored only as a hash, and is never put in a URL. So that a reload does not lose it, the admin's
// browser keeps it for a while, in a cookie that is sealed for this admin and this account.
import { proofRequired } from '../../../accounts/sessions/identity.js';
import { issueResetLink } from '../../../admin/actions.js';
import { findUser } from '../../../admin/users.js';
import { KeygaitError } from '../../../errors.js';
import { HOUR_MS } from '../../../time.js';
import { hasFreshSession } from '../../guards.js';
import { wantsPage } from '../../pages/render.js';
import { cookieScope, cookiesOf } from '../../session/visitor.js';
import { withQuery } from '../../urls.js';
import { pageUrl } from '../answers.js';
import { flag, proofCode } from '../fields.js';
import { type Call, type Route, route } from '../route.js';
import { adminOf, askForProofFirst, CHANGE, CONFIRMATION, ofUser, requireConfirmedForm, VIEW } from './common.js';

const COOKIE = 'keygait.link';
const ISSUED_PATH = '/admin/user/reset-link/issued';

type UserCall = Call<{ id: string }>;

const associatedDataOf = (call: UserCall): string => `reset link\n${adminOf(call).user.id}\n${call.input.id}`;

function keepLink(call: UserCall, link: string): void {
  const sealed = call.services.store.sealer.seal(associatedDataOf(call), Buffer.from(link));
  const scope = { ...cookieScope(call.req), path: pageUrl(call, ISSUED_PATH), maxAge: HOUR_MS };
  call.res.cookie(COOKIE, sealed.toString('base64url'), scope);
}

/** Gives nothing once the cookie has gone, or if it is for another account. */
function keptLink(call: UserCall): string | undefined {
  const sealed = Buffer.from(cookiesOf(call.req)[COOKIE] ?? '', 'base64url');
  try {
    return call.services.store.sealer.open(associatedDataOf(call), sealed).toString();
  } catch {
    return undefined;
  }
}

export const resetLinkRoutes: Route[] = [
  route({
    ...CONFIRMATION,
    path: '/admin/user/reset-link',
    summary: 'The page that confirms a reset link',
    input: ofUser,
    async handle(call) {
      askForProofFirst(call);
      const { services, input: fields } = call;
      return { body: { change: 'resetLink', fields, account: await findUser(services, fields.id) } };
    },
  }),
  route({
    ...CHANGE,
    path: '/admin/user/reset-link',
    summary: 'Make a link that hands the account to whoever holds it',
    input: ofUser.extend({ confirm: flag, code: proofCode }),
    async handle(call) {
      requireConfirmedForm(call);
      const link = await issueResetLink(adminOf(call), call.input.id);
      if (wantsPage(call.http, call.req)) keepLink(call, link);
      return { body: { ok: true, link }, redirect: withQuery(pageUrl(call, ISSUED_PATH), 'id', call.input.id) };
    },
  }),
  route({
    ...VIEW,
    path: ISSUED_PATH,
    summary: 'The page that shows the reset link that this browser has just made',
    input: ofUser,
    template: 'admin/issued',
    async handle(call) {
      if (!hasFreshSession(call.http, call.req)) throw proofRequired();
      const link = keptLink(call);
      if (!link) throw new KeygaitError('not_found', 'This browser no longer has that link. Make a new one.');
      return { body: { link, account: await findUser(call.services, call.input.id) } };
    },
  }),
];
