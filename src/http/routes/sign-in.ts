import * as z from 'zod';
import { signIn, verifyEntry, verifyProof } from '../../flow/sign-in/sign-in.js';
import { findOwnUnfinished } from '../../flow/sign-up/unfinished.js';
import { currentStep, moveOn, signOut } from '../../flow/steps/current-step.js';
import { nameKey } from '../../store/name-key.js';
import { wantsPage } from '../pages/render.js';
import { identityOf } from '../session/identity.js';
import { keepReturnUrl, offerReturnUrl, takeReturnUrl } from '../session/return-url.js';
import { answerStep, saveAndAnswer } from './answers.js';
import { code, device, flag, optional, password, returnTo, sample, sampleFits, typedName, username } from './fields.js';
import { type Call, type Route, route } from './route.js';
import { signInNameOf, siteFacts } from './sign-up.js';
import { stepPages } from './step-pages.js';

/** Whether the form names the account that this browser is signed in to, with no link waiting for a new sign-in. */
function isSignedInAs({ req, visitor }: Call, name: string): boolean {
  const user = identityOf(req)?.user;
  return !visitor.claimHash && [user?.username, user?.email].some((own) => own && nameKey(own) === nameKey(name));
}

export const signInRoutes: Route[] = [
  ...stepPages,
  route({
    method: 'GET',
    path: '/login',
    summary: 'The sign-in page',
    input: z.object({ username: typedName, email: typedName, returnTo }),
    reply: 'SiteFacts',
    template: 'login',
    ownPassword: true,
    async handle({ http, services, req, res, visitor, input }) {
      offerReturnUrl(http.options, req, res, input.returnTo);
      const template = identityOf(req) && !visitor.claimHash ? 'signed-in' : undefined;
      const name = input[services.settings.signInWith];
      const unfinished = name ? await findOwnUnfinished(services, visitor, name) : undefined;
      return { body: siteFacts(services), template, extra: { unfinished } };
    },
  }),
  route({
    method: 'POST',
    path: '/login',
    summary: 'Sign in with the password and its rhythm',
    input: z
      .object({ username: optional(username), email: optional(username), password, sample, device, returnTo })
      .check(sampleFits('password')),
    reply: 'Step',
    ownPassword: true,
    async handle(call) {
      const username = signInNameOf(call);
      // A form left open in another tab and then filled in must not end the session that has begun since.
      const isStaleForm = wantsPage(call.http, call.req) && !call.input.sample && isSignedInAs(call, username);
      const result = isStaleForm
        ? { step: await currentStep(call.services, call.visitor), visitor: call.visitor }
        : await signIn(call.services, call.visitor, { ...call.input, username });
      takeReturnUrl(call.http.options, call.req, call.res);
      return saveAndAnswer(call, result);
    },
  }),
  route({
    method: 'POST',
    path: '/verify',
    summary: 'Give another entry, or a strong proof',
    input: z
      .object({ text: optional(password), sample, device, code: optional(code), remember: flag, typedByMe: flag })
      .refine((body) => (body.text === undefined) !== (body.code === undefined), 'give either text or code')
      .check(sampleFits('text')),
    reply: 'Step',
    async handle(call) {
      const { services, visitor, input } = call;
      const result = input.code
        ? await verifyProof(services, visitor, { ...input, code: input.code })
        : await verifyEntry(services, visitor, { text: input.text!, sample: input.sample, device: input.device });
      return saveAndAnswer(call, result);
    },
  }),
  route({
    method: 'POST',
    path: '/continue',
    summary:
      'Leave the warnings and offers behind and say that the recovery codes are saved, or give up an optional enrolment',
    input: z.object({ saved: flag, returnTo }),
    reply: 'Step',
    async handle(call) {
      const result = await moveOn(call.services, call.visitor, call.input.saved);
      if (call.input.returnTo && call.visitor.loginId) keepReturnUrl(call.http.options, call.req, call.input.returnTo);
      return saveAndAnswer(call, result);
    },
  }),
  route({
    method: 'GET',
    path: '/state',
    summary: 'The current step, with all that a page needs to resume it',
    reply: 'Step',
    handle: async (call) => ({ body: (await answerStep(call, await currentStep(call.services, call.visitor))).body }),
  }),
  route({
    method: 'GET',
    path: '/me',
    summary: 'The signed-in user',
    reply: 'User',
    access: 'user',
    handle: async ({ req }) => ({ body: identityOf(req)!.user }),
  }),
  route({
    method: 'POST',
    path: '/logout',
    summary: 'Sign out, or abandon a sign-in',
    reply: 'Step',
    handle: async (call) => saveAndAnswer(call, await signOut(call.services, call.visitor), 'signed_out'),
  }),
];
