import * as z from 'zod';
import { MAX_NAME_LENGTH } from '../../../accounts/user.js';
import { ACTION_NAMES, actOn, issueResetLink, labelSignIn, setOwnThreshold } from '../../../admin/actions.js';
import { vetThreshold } from '../../../admin/rates/what-if.js';
import { describeUser, listAttempts, listUsers, type UserRow } from '../../../admin/users.js';
import { withQuery } from '../../urls.js';
import { pageUrl } from '../answers.js';
import { flag, line, moment, optional, proofCode } from '../fields.js';

import { type Answer, type Call, type Route, route } from '../route.js';
import {
  ACTION,
  adminCodesOf,
  adminOf,
  allPages,
  CSV_PAGE,
  isoTime,
  sendCsv,
  showLink,
  threshold,
  VIEW,
} from './shared.js';

const ofUser = z.object({ id: line(MAX_NAME_LENGTH) });
const search = z.object({
  list: optional(z.enum(['all', 'rejected', 'suspect'])),
  q: optional(line(MAX_NAME_LENGTH)).describe('Part of a name or an address, or a whole id.'),
});
const USER_ACTION = { ...ACTION, form: '/admin/user' } as const;

function backToUser(call: Call<{ id: string }>, notice: string): Answer {
  const redirect = withQuery(pageUrl(call, '/admin/user', `admin_${notice}`), 'id', call.input.id);
  return { body: { ok: true }, redirect };
}

const csvRowOf = (user: UserRow): object => ({
  ...user,
  roles: user.roles.join(' '),
  createdAt: isoTime(user.createdAt),
  lastAttemptAt: isoTime(user.lastAttemptAt),
  ...(user.latestAt && { latestAt: isoTime(user.latestAt) }),
});

export const userRoutes: Route[] = [
  route({
    ...VIEW,
    path: '/admin/users',
    summary: 'A page of accounts: all, those rejected most, or those whose password someone else seems to know',
    input: search.extend({ after: optional(line(16_384)).describe('The `next` of the page before.') }),
    template: 'admin/users',
    handle: async ({ services, input }) => ({
      body: await listUsers(services, { ...input, list: input.list ?? 'all' }),
    }),
  }),
  route({
    ...VIEW,
    path: '/admin/users.csv',
    summary: 'A whole list of accounts, as CSV',
    input: search,
    handle({ services, res, input: { list = 'all', q } }) {
      const rows = allPages(async (after?: string) => {
        const { users, next } = await listUsers(services, { list, q, after }, CSV_PAGE);
        return { rows: users.map(csvRowOf), next };
      });
      return sendCsv(res, 'users', rows);
    },
  }),
  route({
    ...VIEW,
    path: '/admin/user',
    summary: "One account, with its attempts and its templates' fitness",
    input: ofUser.extend({ before: optional(moment) }),
    template: 'admin/user',
    async handle(call) {
      const details = await describeUser(call.services, call.input.id, call.input.before);
      return { body: { ...details, adminCodes: await adminCodesOf(call) } };
    },
  }),
  route({
    ...VIEW,
    path: '/admin/user/attempts.csv',
    summary: "One account's attempts, as CSV",
    input: ofUser,
    handle({ services, res, input }) {
      const rows = allPages(async (before?: number) => {
        const { attempts, next } = await listAttempts(services, input.id, before, CSV_PAGE);
        return { rows: attempts.map((attempt) => ({ ...attempt, at: isoTime(attempt.at) })), next };
      });
      return sendCsv(res, 'attempts', rows);
    },
  }),
  route({
    ...USER_ACTION,
    path: '/admin/user/action',
    summary: 'Re-enrol, unlock, disable or enable an account, or end its sessions',
    input: ofUser.extend({ action: z.enum(ACTION_NAMES), code: proofCode }),
    async handle(call) {
      await actOn(adminOf(call), call.input.id, call.input.action);
      return backToUser(call, call.input.action);
    },
  }),
  route({
    ...USER_ACTION,
    path: '/admin/user/label',
    summary: 'Say who made a sign-in',
    input: ofUser.extend({ at: moment, label: z.enum(['owner', 'impostor', 'none']), code: proofCode }),
    reply: 'Ok',
    async handle(call) {
      const { id, at, label } = call.input;
      await labelSignIn(adminOf(call), id, at, label === 'none' ? null : label);
      return backToUser(call, 'label');
    },
  }),
  route({
    ...USER_ACTION,
    path: '/admin/user/threshold',
    summary: 'Give an account its own threshold. One that lets in over 10% needs `confirm`',
    input: ofUser.extend({ threshold, confirm: flag, code: proofCode }),
    async handle(call) {
      const { id, threshold, confirm } = call.input;
      if (threshold !== null) await vetThreshold(call.services, threshold, confirm === true);
      await setOwnThreshold(adminOf(call), id, threshold);
      return backToUser(call, 'own_threshold');
    },
  }),
  route({
    ...USER_ACTION,
    path: '/admin/user/reset-link',
    summary: 'Make a link that hands the account to whoever holds it',
    input: ofUser.extend({ code: proofCode }),
    handle: async (call) => showLink(call, await issueResetLink(adminOf(call), call.input.id), call.input.id),
  }),
];
