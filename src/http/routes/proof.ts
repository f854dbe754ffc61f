import * as z from 'zod';
import { readOverview } from '../../flow/account/overview.js';
import { describeProof, proveFresh, requestChallenge } from '../../flow/fresh-proof.js';
import { keepReturnUrl } from '../session/return-url.js';
import { safeReturn } from '../urls.js';
import { acknowledge, answerStep, pageUrl, pathOf, saveVisitor } from './answers.js';
import { back, code, optional, proofName, returnTo, token } from './fields.js';
import { type Call, type Route, route } from './route.js';

const afterProof = (call: Call<{ returnTo?: string | undefined }>): string =>
  safeReturn(call.http.options, call.input.returnTo) ?? pageUrl(call, '/account');

export const proofRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/prove',
    summary: 'The page that asks a signed-in user for a strong proof',
    input: z.object({ returnTo }),
    reply: 'ProofFacts',
    access: 'user',
    template: 'prove',
    async handle(call) {
      const body = await describeProof(call.services, call.visitor);
      if (body.fresh) return { body, redirect: afterProof(call) };
      return { body, extra: { account: await readOverview(call.services, call.visitor) } };
    },
  }),
  route({
    method: 'POST',
    path: '/prove',
    summary: 'Give a strong proof, which makes the session fresh for 10 minutes and the browser known',
    input: z.object({ code, returnTo }),
    reply: 'Step',
    access: 'user',
    async handle(call) {
      const result = await proveFresh(call.services, call.visitor, call.input.code);
      await saveVisitor(call, result);
      if (!pathOf(result.step))
        return { body: { ...result.step, returnTo: afterProof(call) }, redirect: afterProof(call) };
      keepReturnUrl(call.http.options, call.req, afterProof(call));
      return answerStep(call, result.step);
    },
  }),
  route({
    method: 'POST',
    path: '/challenge',
    summary: "Get what a strong proof answers: in a sign-in, in a session, or with a reset link's token",
    input: z.object({ factor: proofName, token: optional(token) }),
    async handle({ services, visitor, input }) {
      return { body: (await requestChallenge(services, visitor, input.factor, input.token)) ?? { ok: true } };
    },
  }),
  route({
    method: 'POST',
    path: '/code/mail',
    summary: 'Mail a code, during a sign-in or before a change. `back` is the page to show next',
    input: z.object({ back }),
    reply: 'Ok',
    form: '/verify',
    async handle(call) {
      await requestChallenge(call.services, call.visitor, 'mail');
      return acknowledge(call, call.input.back ?? '/verify', 'code_sent');
    },
  }),
];
