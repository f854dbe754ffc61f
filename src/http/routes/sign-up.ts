import * as z from 'zod';
import type { Core } from '../../accounts/core.js';
import { chooseFactor, continueEnrolment } from '../../accounts/enrolment.js';
import { contextOf } from '../../accounts/passwords.js';
import { checkInvitation, register } from '../../accounts/register.js';
import { advanceTo, noteReturn } from '../answers.js';
import {
  code,
  device,
  email,
  factor,
  flag,
  optional,
  password,
  returnTo,
  sample,
  sampleFits,
  token,
  username,
} from '../fields.js';
import { type Route, route } from '../route.js';
import { describeVerdict, strengthInput } from '../strength.js';

/** What the sign-up and sign-in pages need to know of the site. */
export function siteFacts({ settings, meter }: Core): {
  registration: string;
  canMail: boolean;
  minLength: number;
  maxLength: number;
} {
  const { minLength, maxLength } = meter.policy;
  return { registration: settings.registration, canMail: settings.sendMail !== undefined, minLength, maxLength };
}

export const signUpRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/register',
    summary: 'The sign-up page',
    input: z.object({ invite: optional(token), returnTo }),
    reply: 'SiteFacts',
    template: 'register',
    ownPassword: true,
    async handle(call) {
      await checkInvitation(call.core, call.input.invite);
      noteReturn(call, call.input.returnTo);
      return { body: siteFacts(call.core) };
    },
  }),
  route({
    method: 'POST',
    path: '/register',
    summary: 'Make an account. Other fields go to `beforeRegister` and the `register` event',
    input: z.looseObject({ username, password, email: optional(email), invite: optional(token), device, returnTo }),
    reply: 'Step',
    status: 201,
    ownPassword: true,
    async handle(call) {
      const { username, password, email, invite, device, returnTo, sample, ...rest } = call.input;
      // A "repeat the password" field must not carry it into events.
      const fields = Object.fromEntries(
        Object.entries(rest).filter(([name, value]) => value !== password && !/pass(word|phrase|wd)/i.test(name)),
      );
      const advance = await register(call.core, call.visitor, { username, password, email, invite, device, fields });
      noteReturn(call, returnTo);
      return advanceTo(call, advance);
    },
  }),
  route({
    method: 'POST',
    path: '/strength',
    summary: 'Rate a password, for live feedback',
    input: strengthInput,
    reply: 'Strength',
    async handle({ site, core, req, input }) {
      return {
        body: describeVerdict(site, req, core.meter.check(input.password, { context: contextOf(core, input) })),
      };
    },
  }),
  route({
    method: 'POST',
    path: '/enrol/start',
    summary: 'Choose what to enrol, or take up an offer',
    input: z.object({ factor, device }),
    reply: 'Step',
    form: '/enrol',
    handle: async (call) =>
      advanceTo(call, await chooseFactor(call.core, call.visitor, call.input.factor, call.input.device)),
  }),
  route({
    method: 'POST',
    path: '/enrol',
    summary: "Give an entry or the authenticator's code, and finish once nothing is missing",
    input: z
      .object({ consent: flag, text: optional(password), sample, device, code: optional(code) })
      .check(sampleFits('text')),
    reply: 'Step',
    async handle(call) {
      const advance = await continueEnrolment(call.core, call.visitor, call.input);
      return advanceTo(
        call,
        advance,
        advance.step.next === 'done' && call.visitor.loginId ? 'factor_added' : undefined,
      );
    },
  }),
];
