import * as z from 'zod';
import { findLink, inspectLink } from '../../accounts/mail/links.js';
import { confirmEmail } from '../../flow/account/email.js';
import { describeReset, requestReset, resetPassword } from '../../flow/reset.js';
import { describeSignUpLink, finishSignUp } from '../../flow/sign-up/sign-up-link.js';
import { identityOf } from '../session/identity.js';
import { keepReturnUrl } from '../session/return-url.js';
import { acknowledge, pageUrl, saveAndAnswer } from './answers.js';
import { code, device, flag, optional, password, token, username } from './fields.js';
import { type Route, route } from './route.js';
import { signInNameOf, siteFacts } from './sign-up.js';

const link = z.object({ token });

/** Opening a link only shows a page. Mail scanners open links too, so it takes a POST to use one. */
export const linkRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/forgot',
    summary: 'The page that asks for a reset link',
    reply: 'SiteFacts',
    template: 'forgot',
    ownPassword: true,
    handle: async ({ services }) => ({ body: siteFacts(services) }),
  }),
  route({
    method: 'POST',
    path: '/forgot',
    summary: 'Mail a reset link. `username` may be a name or an email; the reply is the same for any',
    input: z.object({ username: optional(username), email: optional(username) }),
    reply: 'Ok',
    status: 202,
    ownPassword: true,
    async handle(call) {
      await requestReset(call.services, call.visitor, call.input.email ?? call.input.username ?? signInNameOf(call));
      return acknowledge(call, '/login', 'reset_sent');
    },
  }),
  route({
    method: 'GET',
    path: '/reset',
    summary: 'The page of a reset link',
    input: link,
    reply: 'ResetFacts',
    template: 'reset',
    async handle(call) {
      const { services, http, input } = call;
      const body = { ...siteFacts(services), ...(await describeReset(services, call.visitor, input.token)) };
      // The app holds this user's password, so an admin's link resets the second factor alone.
      const external = !body.ownsPassword || http.options.secondFactor.signInUrl;
      return { body, redirect: external ? pageUrl(call, `/claim?token=${input.token}`) : undefined };
    },
  }),
  route({
    method: 'POST',
    path: '/reset',
    summary: 'Set a new password with a link, and in a new browser with a strong proof that was not mailed',
    input: link.extend({ password, code: optional(code), device }),
    reply: 'Step',
    ownPassword: true,
    handle: async (call) =>
      saveAndAnswer(call, await resetPassword(call.services, call.visitor, call.input), 'password_changed'),
  }),
  route({
    method: 'GET',
    path: '/confirm',
    summary: 'The page of a link that confirms an email',
    input: link,
    reply: 'ConfirmFacts',
    template: 'confirm',
    async handle({ services, visitor, input }) {
      const token = await findLink(services, ['confirm', 'signUp'], input.token);
      return {
        body: { ok: true, ...(token.kind === 'signUp' && { signUp: describeSignUpLink(services, visitor, token) }) },
      };
    },
  }),
  route({
    method: 'POST',
    path: '/confirm',
    summary: "Confirm an email. A sign-up's link answers with the next step, and in another browser takes the password",
    input: link.extend({ password: optional(password), device, filled: flag }),
    reply: 'OkOrStep',
    async handle(call) {
      const { services, visitor, input } = call;
      const token = await findLink(services, ['confirm', 'signUp'], input.token);
      if (token.kind === 'signUp') {
        const given = { password: input.password, device: input.device, wasFilledIn: input.filled };
        const result = await finishSignUp(services, visitor, token, given);
        if (result.returnTo) keepReturnUrl(call.http.options, call.req, result.returnTo);
        return saveAndAnswer(call, result);
      }
      await confirmEmail(services, token);
      const user = identityOf(call.req)?.user;
      if (user)
        return acknowledge(call, '/account', user.id === token.accountId ? 'email_confirmed' : 'other_email_confirmed');
      // The link is often opened in the middle of a sign-up.
      return acknowledge(call, call.visitor.pendingId ? '/enrol' : '/login', 'email_confirmed');
    },
  }),
  route({
    method: 'GET',
    path: '/claim',
    summary: 'The page of a link that allows an enrolment',
    input: link,
    reply: 'Ok',
    template: 'claim',
    async handle({ services, input }) {
      await inspectLink(services, ['claim', 'rescue'], input.token);
      return { body: { ok: true } };
    },
  }),
  route({
    method: 'POST',
    path: '/claim',
    summary: "Let this session's next sign-in to the link's account enrol",
    input: link,
    reply: 'Step',
    async handle(call) {
      const { token } = await inspectLink(call.services, ['claim', 'rescue'], call.input.token);
      return saveAndAnswer(
        call,
        { step: { next: 'login' }, visitor: { ...call.visitor, claimHash: token.hash } },
        'claim_ready',
      );
    },
  }),
];
