import * as z from 'zod';
import type { Services, StepResult, Visitor } from '../../accounts/services.js';
import {
  addFactor,
  changeEmail,
  changePassword,
  deleteOwnAccount,
  deleteRhythm,
  removeFactor,
  replaceRecoveryCodes,
} from '../../flow/changes.js';
import { resendConfirmation } from '../../flow/email.js';
import { exportAccount, forgetBrowser, notMe, overview, signOutEverywhere } from '../../flow/overview.js';
import { acknowledge, noteReturn, pageUrl, saveAndAnswer } from './answers.js';
import { code, device, email, factor, optional, password, token } from './fields.js';
import { type Answer, type Call, type Route, route } from './route.js';
import { siteFacts } from './sign-up.js';

const authority = z.object({ password: optional(password), code, device });

const page = (path: string, template: string, summary: string): Route =>
  route({
    method: 'GET',
    path,
    summary,
    reply: 'Overview',
    access: 'user',
    template,
    handle: async ({ services, visitor }) => ({
      body: { ...siteFacts(services), ...(await overview(services, visitor)) },
    }),
  });

/** Whatever follows a change, such as an enrolment, ends on the account page. */
function backToAccount(call: Call, advance: StepResult, notice: string | undefined): Promise<Answer> {
  noteReturn(call, pageUrl(call, '/account'));
  return saveAndAnswer(call, advance, advance.step.mail === 'sent' ? 'email_sent' : notice);
}

/** A change that takes the password and a code, with the page of its form. */
function change<Input>(
  path: string,
  summary: string,
  input: z.ZodType<Input>,
  apply: (services: Services, visitor: Visitor, input: Input) => Promise<StepResult>,
  notice?: string,
): Route[] {
  const handle = async (call: Call<Input>): Promise<Answer> =>
    backToAccount(call, await apply(call.services, call.visitor, call.input), notice);
  return [
    page(path, 'change', `The page to: ${summary}`),
    route({ method: 'POST', path, summary, input, reply: 'Step', access: 'user', handle }),
  ];
}

const ofOwnPassword = (routes: Route[]): Route[] => routes.map((each) => ({ ...each, ownPassword: true }));
const action = { method: 'POST', access: 'user', form: '/account' } as const;

export const accountRoutes: Route[] = [
  page('/account', 'account', 'The account page'),
  ...ofOwnPassword([
    ...change(
      '/account/password',
      'Change the password',
      authority.extend({ newPassword: password }),
      changePassword,
      'password_changed',
    ),
    ...change('/account/email', 'Change the address', authority.extend({ email }), changeEmail, 'email_changed'),
    ...change('/account/delete', 'Delete the account', authority, deleteOwnAccount, 'account_deleted'),
  ]),
  ...change('/account/factors/add', 'Add or redo a factor', authority.extend({ factor }), addFactor),
  ...change('/account/factors/remove', 'Remove a factor', authority.extend({ factor }), removeFactor, 'factor_removed'),
  ...change('/account/codes', 'Replace the recovery codes', authority, replaceRecoveryCodes),
  ...change('/account/rhythm/delete', 'Delete all rhythm data', authority, deleteRhythm, 'rhythm_deleted'),
  route({
    ...action,
    path: '/account/not-me',
    summary: "Report a sign-in as someone else's",
    input: z.object({ at: z.coerce.number().int().min(0) }),
    reply: 'Step',
    handle: async (call) => backToAccount(call, await notMe(call.services, call.visitor, call.input.at), 'disowned'),
  }),
  route({
    ...action,
    path: '/account/browsers/forget',
    summary: 'Stop remembering a browser',
    input: z.object({ id: token }),
    reply: 'Ok',
    async handle(call) {
      await forgetBrowser(call.services, call.visitor, call.input.id);
      return acknowledge(call, '/account', 'browser_forgotten');
    },
  }),
  route({
    ...action,
    path: '/account/logout-everywhere',
    summary: 'End every session and forget every browser',
    reply: 'Step',
    handle: async (call) =>
      saveAndAnswer(call, await signOutEverywhere(call.services, call.visitor), 'signed_out_everywhere'),
  }),
  route({
    ...action,
    path: '/account/email/resend',
    summary: 'Mail the confirming link again',
    reply: 'Ok',
    async handle(call) {
      await resendConfirmation(call.services, call.visitor);
      return acknowledge(call, '/account', 'email_sent');
    },
  }),
  route({
    method: 'GET',
    path: '/account/export',
    summary: "Download the account's data",
    reply: 'Overview',
    access: 'user',
    async handle({ services, visitor, res }) {
      const body = await exportAccount(services, visitor);
      res.attachment('account.json');
      return { body };
    },
  }),
];
