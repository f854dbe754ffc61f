import * as z from 'zod';
import type { Services } from '../../accounts/services.js';
import { proofRequired } from '../../accounts/sessions/identity.js';
import type { Visitor } from '../../accounts/visitor.js';
import {
  addFactor,
  changeEmail,
  changePassword,
  deleteOwnAccount,
  deleteRhythm,
  removeFactor,
  renameCredential,
  replaceRecoveryCodes,
} from '../../flow/account/changes.js';
import { readOverview } from '../../flow/account/overview.js';
import type { StepResult } from '../../flow/steps/types.js';
import { wantsPage } from '../pages/render.js';
import { backToAccount } from './account.js';
import { acknowledge } from './answers.js';
import { credentialName, device, email, factor, line, optional, password, proofCode } from './fields.js';
import { type Route, route } from './route.js';
import { siteFacts } from './sign-up.js';

const reauthentication = z.object({ password: optional(password), code: proofCode, device });

/** A change that takes the password and a fresh session, with the page of its form. */
function change<Input>(
  path: string,
  summary: string,
  input: z.ZodType<Input>,
  apply: (services: Services, visitor: Visitor, input: Input) => Promise<StepResult>,
  notice?: string,
): Route[] {
  return [
    route({
      method: 'GET',
      path,
      summary: `The page to: ${summary}`,
      reply: 'Overview',
      access: 'user',
      template: 'change',
      async handle({ http, services, req, visitor }) {
        const overview = await readOverview(services, visitor);
        // The proof comes first, so that a wrong code never empties a form that has been filled in.
        if (overview.needsProof && wantsPage(http, req)) throw proofRequired();
        return { body: { ...siteFacts(services), ...overview } };
      },
    }),
    route({
      method: 'POST',
      path,
      summary,
      input,
      reply: 'Step',
      access: 'user',
      takesProof: true,
      handle: async (call) => backToAccount(call, await apply(call.services, call.visitor, call.input), notice),
    }),
  ];
}

const ofOwnPassword = (routes: Route[]): Route[] => routes.map((each) => ({ ...each, ownPassword: true }));

export const changeRoutes: Route[] = [
  ...ofOwnPassword([
    ...change(
      '/account/password',
      'Change the password',
      reauthentication.extend({ newPassword: password }),
      changePassword,
      'password_changed',
    ),
    ...change('/account/email', 'Change the email', reauthentication.extend({ email }), changeEmail, 'email_changed'),
    ...change('/account/delete', 'Delete the account', reauthentication, deleteOwnAccount, 'account_deleted'),
  ]),
  ...change('/account/factors/add', 'Add or redo a factor', reauthentication.extend({ factor }), addFactor),
  ...change(
    '/account/factors/remove',
    'Remove a factor',
    reauthentication.extend({ factor, id: optional(line(2048)) }),
    removeFactor,
    'factor_removed',
  ),
  route({
    method: 'POST',
    path: '/account/factors/rename',
    summary: 'Rename a passkey',
    input: z.object({ factor, id: line(2048), name: credentialName, code: proofCode }),
    reply: 'Ok',
    access: 'user',
    form: '/account',
    takesProof: true,
    async handle(call) {
      await renameCredential(call.services, call.visitor, call.input);
      return acknowledge(call, '/account', 'renamed');
    },
  }),
  ...change('/account/codes', 'Get a new set of recovery codes', reauthentication, replaceRecoveryCodes),
  ...change('/account/rhythm/delete', 'Delete all rhythm data', reauthentication, deleteRhythm, 'rhythm_deleted'),
];
