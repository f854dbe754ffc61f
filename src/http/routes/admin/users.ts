import * as z from 'zod';
import { MAX_NAME_LENGTH } from '../../../accounts/user.js';
import { describeUser, findUser, LISTS, listAttempts, listUsers, type UserRow } from '../../../admin/users.js';
import { line, moment, optional } from '../fields.js';
import { type Route, route } from '../route.js';
import { ofUser, VIEW } from './common.js';
import { allPages, CSV_PAGE, isoTime, sendCsv } from './csv.js';

const USER_COLUMNS = [
  ...['id', 'username', 'email', 'roles', 'disabled', 'enrolled', 'createdAt', 'locked', 'threshold'],
  ...['lastAttemptAt', 'attempts', 'disowned', 'latestAt', 'emailVerified', 'states', 'onTouch'],
];
const ATTEMPT_COLUMNS = [
  ...['at', 'outcome', 'device', 'text', 'tries', 'score', 'monitor', 'sampled', 'matched', 'label'],
  ...['address', 'agent', 'browser', 'strictness', 'needed'],
];

const search = z.object({
  list: optional(z.enum(LISTS)),
  q: optional(line(MAX_NAME_LENGTH)).describe('Part of a name or an email, or a whole id.'),
});

const csvRowOf = (user: UserRow): object => ({
  ...user,
  roles: user.roles.join(' '),
  states: user.states.join(' '),
  createdAt: isoTime(user.createdAt),
  lastAttemptAt: isoTime(user.lastAttemptAt),
  latestAt: isoTime(user.latestAt),
});

export const userRoutes: Route[] = [
  route({
    ...VIEW,
    path: '/admin/users',
    summary: 'A page of accounts: all, those in one state, those rejected most, or those whose password may be known',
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
      return sendCsv(res, q || list === 'all' ? 'users' : `users-${list}`, { columns: USER_COLUMNS, rows });
    },
  }),
  route({
    ...VIEW,
    path: '/admin/user',
    summary: "One account, with its state, its attempts and its templates' fitness",
    input: ofUser.extend({ before: optional(moment) }),
    template: 'admin/user',
    handle: async ({ services, input }) => ({ body: await describeUser(services, input.id, input.before) }),
  }),
  route({
    ...VIEW,
    path: '/admin/user/attempts.csv',
    summary: "One account's attempts, as CSV",
    input: ofUser,
    async handle({ services, res, input }) {
      const { id, username } = await findUser(services, input.id);
      const rows = allPages(async (before?: number) => {
        const { attempts, next } = await listAttempts(services, id, before, CSV_PAGE);
        return { rows: attempts.map((attempt) => ({ ...attempt, at: isoTime(attempt.at) })), next };
      });
      // Two names may differ only in characters that a file's name cannot hold.
      return sendCsv(res, `attempts-${username.slice(0, 40)}-${id}`, { columns: ATTEMPT_COLUMNS, rows });
    },
  }),
];
