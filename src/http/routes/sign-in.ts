import * as z from 'zod';
import { currentStep, moveOn, signOut } from '../../flow/current-step.js';
import { signIn, verifyEntry, verifyProof } from '../../flow/sign-in.js';
import { identityOf } from '../session/identity.js';
import { offerReturnUrl, takeReturnUrl } from '../session/return-url.js';
import { urlsOf } from '../urls.js';
import { answerStep, pageUrl, pathOf, saveAndAnswer } from './answers.js';
import { code, device, flag, optional, password, returnTo, sample, sampleFits, username } from './fields.js';
import { type Route, route } from './route.js';
import { signInNameOf, siteFacts } from './sign-up.js';

/** A step's page. A visitor who is at another step is sent there. */
const stepPage = (template: string, summary: string): Route =>
  route({
    method: 'GET',
    path: `/${template}`,
    summary,
    reply: 'Step',
    template,
    async handle(call) {
      const step = await currentStep(call.services, call.visitor);
      if (step.next === 'done' && call.req.query.changePassword === 'weak') step.changePassword ??= 'weak';
      const { body, redirect } = await answerStep(call, step);
      if (pathOf(step) === `/${template}`) return { body };
      const leadsBackHere = redirect?.split('?')[0] === pageUrl(call, `/${template}`);
      return { body, redirect: leadsBackHere ? urlsOf(call.http.options, call.req).home : redirect };
    },
  });

export const signInRoutes: Route[] = [
  stepPage('enrol', 'The enrolment page'),
  stepPage('verify', 'The page that asks for a retype, the phrase or a strong proof'),
  stepPage('done', 'The page of recovery codes, warnings and offers'),
  route({
    method: 'GET',
    path: '/login',
    summary: 'The sign-in page',
    input: z.object({ returnTo }),
    reply: 'SiteFacts',
    template: 'login',
    ownPassword: true,
    async handle({ http, services, req, res, input }) {
      offerReturnUrl(http.options, req, res, input.returnTo);
      return { body: siteFacts(services) };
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
      const result = await signIn(call.services, call.visitor, { ...call.input, username: signInNameOf(call) });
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
    input: z.object({ saved: flag }),
    reply: 'Step',
    handle: async (call) => saveAndAnswer(call, await moveOn(call.services, call.visitor, call.input.saved)),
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
