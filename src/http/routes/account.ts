import * as z from 'zod';
import { cancelNewEmail, resendConfirmation } from '../../flow/account/email.js';
import { exportAccount, readOverview } from '../../flow/account/overview.js';
import { forgetBrowser, signOutEverywhere } from '../../flow/account/sessions.js';
import { confirmSignIns, previewReport, reportSignIn } from '../../flow/report.js';
import { dropWarningsOf } from '../../flow/steps/current-step.js';
import type { StepResult } from '../../flow/steps/types.js';
import { keepReturnUrl } from '../session/return-url.js';
import { acknowledge, answerStep, pageUrl, saveAndAnswer } from './answers.js';
import { back, flag, moment, optional, proofCode, token } from './fields.js';
import { type Answer, type Call, type Route, route } from './route.js';
import { siteFacts } from './sign-up.js';

/** Whatever follows a change, such as an enrolment, ends on the account page. */
export function backToAccount(call: Call, result: StepResult, notice: string | undefined): Promise<Answer> {
  keepReturnUrl(call.http.options, call.req, pageUrl(call, '/account'));
  return saveAndAnswer(call, result, result.step.mail === 'sent' ? 'email_sent' : notice);
}

const VIEW = { method: 'GET', access: 'user' } as const;
const ACTION = { method: 'POST', access: 'user', form: '/account' } as const;

export const accountRoutes: Route[] = [
  route({
    ...VIEW,
    path: '/account',
    summary: 'The account page',
    input: z.object({
      before: optional(moment).describe('For older sign-ins: the `olderSignIns` of the page before.'),
    }),
    reply: 'Overview',
    template: 'account',
    handle: async ({ services, visitor, input }) => ({
      body: { ...siteFacts(services), ...(await readOverview(services, visitor, input.before)) },
    }),
  }),
  route({
    ...VIEW,
    path: '/account/not-me',
    summary: 'What reporting a sign-in would do',
    input: z.object({ at: moment }),
    reply: 'ReportPreview',
    template: 'report',
    handle: async ({ services, visitor, input }) => ({ body: await previewReport(services, visitor, input.at) }),
  }),
  route({
    ...ACTION,
    path: '/account/not-me',
    summary: "Report a sign-in as someone else's. It takes `confirm`",
    input: z.object({ at: moment, confirm: flag, code: proofCode }),
    reply: 'Step',
    form: '/account/not-me',
    takesProof: true,
    async handle(call) {
      const result = await reportSignIn(call.services, call.visitor, call.input.at, call.input.confirm === true);
      return backToAccount(call, result, 'disowned');
    },
  }),
  route({
    ...ACTION,
    path: '/account/was-me',
    summary: "Say that sign-ins were one's own, which gives back their tries. With no `at`, all new browsers' tries",
    input: z.object({
      at: optional(z.union([moment.transform((at) => [at]), z.array(moment).max(50)])),
      back,
      code: proofCode,
    }),
    reply: 'Ok',
    takesProof: true,
    async handle(call) {
      await confirmSignIns(call.services, call.visitor, call.input.at);
      if (call.input.back !== '/done') return acknowledge(call, '/account', 'confirmed');
      const { step } = await dropWarningsOf(call.services, call.visitor, call.input.at ?? []);
      return { ...(await answerStep(call, step, 'confirmed')), body: { ok: true } };
    },
  }),
  route({
    ...ACTION,
    path: '/account/browsers/forget',
    summary: 'Make a known browser new again, and sign it out',
    input: z.object({ id: token, code: proofCode }),
    reply: 'Ok',
    takesProof: true,
    async handle(call) {
      await forgetBrowser(call.services, call.visitor, call.input.id);
      return acknowledge(call, '/account', 'browser_forgotten');
    },
  }),
  route({
    ...ACTION,
    path: '/account/logout-everywhere',
    summary: 'End every session, and stop remembering every browser',
    reply: 'Step',
    handle: async (call) =>
      saveAndAnswer(call, await signOutEverywhere(call.services, call.visitor), 'signed_out_everywhere'),
  }),
  route({
    ...ACTION,
    path: '/account/email/resend',
    summary: 'Mail the confirming link again',
    reply: 'Ok',
    async handle(call) {
      await resendConfirmation(call.services, call.visitor);
      return acknowledge(call, '/account', 'email_sent');
    },
  }),
  route({
    ...ACTION,
    path: '/account/email/cancel',
    summary: 'Give up a new email that has not been confirmed',
    reply: 'Ok',
    async handle(call) {
      await cancelNewEmail(call.services, call.visitor);
      return acknowledge(call, '/account', 'email_cancelled');
    },
  }),
  route({
    ...VIEW,
    path: '/account/export',
    summary: "Download the account's data",
    reply: 'Overview',
    async handle({ services, visitor, res }) {
      const body = await exportAccount(services, visitor);
      res.attachment('account.json');
      return { body };
    },
  }),
];
