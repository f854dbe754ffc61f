import * as z from 'zod';
import { ACTION_NAMES, type ActionName, actOn, labelSignIn } from '../../../admin/actions.js';
import { findAttemptRow, findUser } from '../../../admin/users.js';
import { flag, moment, proofCode } from '../fields.js';
import { type Route, route } from '../route.js';
import { adminOf, askForProofFirst, backToUser, CHANGE, CONFIRMATION, ofUser, requireConfirmedForm } from './common.js';

/** These take something from the owner that the admin cannot give back. */
const NEED_CONFIRMING: ActionName[] = ['reenrol', 'disable', 'endSessions'];

const action = ofUser.extend({ action: z.enum(ACTION_NAMES) });
const label = ofUser.extend({ at: moment, label: z.enum(['owner', 'impostor', 'none']) });

export const actionRoutes: Route[] = [
  route({
    ...CONFIRMATION,
    path: '/admin/user/action',
    summary: 'The page that confirms an action on an account',
    input: action,
    async handle(call) {
      askForProofFirst(call);
      const { services, input: fields } = call;
      return { body: { change: fields.action, fields, account: await findUser(services, fields.id) } };
    },
  }),
  route({
    ...CHANGE,
    path: '/admin/user/action',
    summary: 'Re-enrol, unlock, disable or enable an account, or end its sessions',
    input: action.extend({ confirm: flag, code: proofCode }),
    async handle(call) {
      const { id, action } = call.input;
      if (NEED_CONFIRMING.includes(action)) requireConfirmedForm(call);
      await actOn(adminOf(call), id, action);
      return backToUser(call, action);
    },
  }),
  route({
    ...CONFIRMATION,
    path: '/admin/user/label',
    summary: 'The page that confirms who made a sign-in',
    input: label,
    async handle(call) {
      askForProofFirst(call);
      const { services, input: fields } = call;
      const account = await findUser(services, fields.id);
      const attempt = await findAttemptRow(services, fields.id, fields.at);
      return { body: { change: `label.${fields.label}`, fields, account, attempt } };
    },
  }),
  route({
    ...CHANGE,
    path: '/admin/user/label',
    summary: 'Say who made a sign-in',
    input: label.extend({ confirm: flag, code: proofCode }),
    reply: 'Ok',
    async handle(call) {
      const { id, at, label } = call.input;
      if (label === 'impostor') requireConfirmedForm(call);
      await labelSignIn(adminOf(call), id, at, label === 'none' ? null : label);
      return backToUser(call, 'label');
    },
  }),
];
