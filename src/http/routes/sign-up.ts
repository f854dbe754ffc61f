import * as z from 'zod';
import { ratePassword } from '../../accounts/passwords/strength.js';
import type { Services } from '../../accounts/services.js';
import { chooseFactor, continueEnrolment } from '../../flow/sign-up/enrolment.js';
import { checkInvitation, signUp } from '../../flow/sign-up/sign-up.js';
import { findOwnUnfinished } from '../../flow/sign-up/unfinished.js';
import { parseInput } from '../request/body.js';
import { identityOf } from '../session/identity.js';
import { recordOf } from '../session/record.js';
import { offerReturnUrl, takeReturnUrl } from '../session/return-url.js';
import { describeVerdict, strengthInput } from '../strength.js';
import { safeReturn } from '../urls.js';
import { saveAndAnswer } from './answers.js';
import {
  code,
  credentialName,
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
  typedName,
  username,
} from './fields.js';
import { type Call, type Route, route } from './route.js';

/** What the sign-up and sign-in pages need to know of the site. */
export function siteFacts({ settings, meter }: Services): {
  signInWith: string;
  registration: string;
  canMail: boolean;
  minLength: number;
  maxLength: number;
} {
  const { minLength, maxLength } = meter.policy;
  const { signInWith, registration } = settings;
  return { signInWith, registration, canMail: settings.sendMail !== undefined, minLength, maxLength };
}

/** The field that names the account: `username`, or under `signInWith: 'email'`, `email`. */
export function signInNameOf({ services, input }: Call<object>): string {
  const field = services.settings.signInWith;
  return parseInput(z.object({ [field]: username }), input)[field]!;
}

export const signUpRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/register',
    summary: 'The sign-up page',
    input: z.object({ invite: optional(token), username: typedName, returnTo }),
    reply: 'SiteFacts',
    template: 'register',
    ownPassword: true,
    async handle({ http, services, req, res, visitor, input }) {
      const own = await findOwnUnfinished(services, visitor, input.username);
      const invitation = await checkInvitation(services, input.invite).catch((error) => {
        // A sign-up that is made again has spent its invitation already.
        if (!own) throw error;
      });
      const unfinished = invitation ? undefined : own;
      offerReturnUrl(http.options, req, res, input.returnTo);
      const template = identityOf(req) && !input.invite ? 'signed-in' : undefined;
      const onlyMonitors = services.settings.rhythm.mode === 'monitor';
      return {
        body: siteFacts(services),
        template,
        extra: { unfinished, onlyMonitors, returnTo: recordOf(req).returnTo },
      };
    },
  }),
  route({
    method: 'POST',
    path: '/register',
    summary: 'Make an account. Other fields go to `beforeRegister` and the `register` event',
    input: z.looseObject({
      username: optional(username),
      password,
      email: optional(email),
      invite: optional(token),
      device,
      filled: flag,
      returnTo,
    }),
    reply: 'Step',
    status: 201,
    ownPassword: true,
    async handle(call) {
      const { username: _, password, email, invite, device, filled, returnTo, sample, ...rest } = call.input;
      const username = signInNameOf(call);
      // A "repeat the password" field must not carry it into events.
      const fields = Object.fromEntries(
        Object.entries(rest).filter(([name, value]) => value !== password && !/pass(word|phrase|wd)/i.test(name)),
      );
      const result = await signUp(call.services, call.visitor, {
        username,
        password,
        email,
        invite,
        device,
        wasFilledIn: filled,
        fields,
        returnTo: safeReturn(call.http.options, returnTo),
      });
      takeReturnUrl(call.http.options, call.req, call.res);
      return saveAndAnswer(call, result);
    },
  }),
  route({
    method: 'GET',
    path: '/register/sent',
    summary: "The page that follows a sign-up under `signInWith: 'email'`",
    input: z.object({ email }),
    reply: 'Step',
    template: 'check-mail',
    ownPassword: true,
    handle: async ({ req, input }) => ({
      body: { next: 'confirm', email: input.email },
      extra: { returnTo: recordOf(req).returnTo },
    }),
  }),
  route({
    method: 'POST',
    path: '/strength',
    summary: 'Rate a password, for live feedback',
    input: strengthInput,
    reply: 'Strength',
    async handle({ http, services, req, input }) {
      const user = input.username || input.email ? input : (identityOf(req)?.user ?? {});
      return { body: describeVerdict(http.languages.wordingFor(req), ratePassword(services, input.password, user)) };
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
      saveAndAnswer(call, await chooseFactor(call.services, call.visitor, call.input.factor, call.input.device)),
  }),
  route({
    method: 'POST',
    path: '/enrol',
    summary: "Give an entry, the authenticator's code or a new passkey, and finish once nothing is missing",
    input: z
      .object({
        consent: flag,
        text: optional(password),
        sample,
        device,
        code: optional(code),
        name: optional(credentialName),
      })
      .check(sampleFits('text')),
    reply: 'Step',
    async handle(call) {
      const result = await continueEnrolment(call.services, call.visitor, call.input);
      return saveAndAnswer(
        call,
        result,
        result.step.next === 'done' && call.visitor.loginId ? 'factor_added' : undefined,
      );
    },
  }),
];
