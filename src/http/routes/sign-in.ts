import * as z from 'zod';
import { signOut } from '../../accounts/logins.js';
import { currentStep, moveOn } from '../../flow/current-step.js';
import { mailCode } from '../../flow/email.js';
import { signIn, verifyCode, verifyEntry } from '../../flow/sign-in.js';
import { identityOf } from '../session/identity.js';
import { acknowledge, answerStep, noteReturn, pathOf, saveAndAnswer } from './answers.js';
import { code, device, flag, optional, password, returnTo, sample, sampleFits, username } from './fields.js';
import { type Route, route } from './route.js';
import { siteFacts } from './sign-up.js';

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
      const answer = await answerStep(call, step);
      return pathOf(step) === `/${template}` ? { body: answer.body } : answer;
    },
  });

export const signInRoutes: Route[] = [
  stepPage('enrol', 'The enrolment page'),
  stepPage('verify', 'The page that asks for a retype, the phrase or a code'),
  stepPage('done', 'The page of recovery codes, warnings and offers'),
  route({
    method: 'GET',
    path: '/login',
    summary: 'The sign-in page',
    input: z.object({ returnTo }),
    reply: 'SiteFacts',
    template: 'login',
    ownPassword: true,
    async handle(call) {
      noteReturn(call, call.input.returnTo);
      return { body: siteFacts(call.services) };
    },
  }),
  route({
    method: 'POST',
    path: '/login',
    summary: 'Sign in with the password and its rhythm',
    input: z.object({ username, password, sample, device, returnTo }).check(sampleFits('password')),
    reply: 'Step',
    ownPassword: true,
    async handle(call) {
      const advance = await signIn(call.services, call.visitor, call.input);
      noteReturn(call, call.input.returnTo);
      return saveAndAnswer(call, advance);
    },
  }),
  route({
    method: 'POST',
    path: '/verify',
    summary: 'Give another entry, or a code',
    input: z
      .object({ text: optional(password), sample, device, code: optional(code), remember: flag })
      .refine((body) => (body.text === undefined) !== (body.code === undefined), 'give either text or code')
      .check(sampleFits('text')),
    reply: 'Step',
    async handle(call) {
      const { services, visitor, input } = call;
      const advance = input.code
        ? await verifyCode(services, visitor, input.code, input.remember ?? false)
        : await verifyEntry(services, visitor, { ...input, text: input.text! });
      return saveAndAnswer(call, advance);
    },
  }),
  route({
    method: 'POST',
    path: '/code/mail',
    summary: 'Mail a code, during a sign-in or before a change',
    input: z.object({ back: optional(z.string().regex(/^(\/[a-z-]+)+(\?[\w=&-]*)?$/)) }),
    reply: 'Ok',
    form: '/verify',
    async handle(call) {
      await mailCode(call.services, call.visitor);
      return acknowledge(call, call.input.back ?? '/verify', 'code_sent');
    },
  }),
  route({
    method: 'POST',
    path: '/continue',
    summary: 'Leave the recovery codes and offers behind, or give up an optional enrolment',
    reply: 'Step',
    handle: async (call) => saveAndAnswer(call, await moveOn(call.services, call.visitor)),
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
