import * as z from 'zod';
import { readOverview } from '../../flow/account/overview.js';
import { currentStep } from '../../flow/steps/current-step.js';
import type { LoginStep } from '../../flow/steps/types.js';
import { recordOf } from '../session/record.js';
import { hasBrowserCookie } from '../session/visitor.js';
import { urlsOf, withReturn } from '../urls.js';
import { answerStep, pageUrl, pathOf } from './answers.js';
import { line, optional } from './fields.js';
import { type Answer, type Call, type Route, route } from './route.js';

const query = z.object({ notice: optional(line(64)).catch(undefined) });

/** Says why a visitor who came for a step has none. The app's own sign-in page would not, so keygait's page does. */
function explainMissingStep(call: Call<z.infer<typeof query>>, step: LoginStep): Answer {
  const { http, req, input } = call;
  const cause = step.lapsed ? 'step_lapsed' : hasBrowserCookie(req) ? undefined : 'no_cookies';
  const { returnTo } = recordOf(req);
  const withReturnUrl = (url: string): string => (returnTo ? withReturn(url, returnTo) : url);
  if (!cause || !http.options.secondFactor.signInUrl) {
    return { body: step, redirect: withReturnUrl(pageUrl(call, '/login', input.notice ?? cause)) };
  }
  return { body: step, template: 'start-again', extra: { cause, signInUrl: withReturnUrl(pageUrl(call, '/login')) } };
}

/** A step's page. A visitor who is at another step is sent there, with any notice. */
const stepPage = (template: string, summary: string): Route =>
  route({
    method: 'GET',
    path: `/${template}`,
    summary,
    input: query,
    reply: 'Step',
    template,
    async handle(call) {
      const step = await currentStep(call.services, call.visitor);
      if (step.next === 'login') return explainMissingStep(call, step);
      if (step.next === 'done' && call.req.query.changePassword === 'weak') step.changePassword ??= 'weak';
      // Back leads here from a finished sign-in, when the code is old news.
      const notice = call.input.notice === 'code_sent' ? undefined : call.input.notice;
      const { body, redirect } = await answerStep(call, step, notice);
      if (pathOf(step) === `/${template}`) {
        if (step.next === 'done') return { body, extra: { account: await readOverview(call.services, call.visitor) } };
        return { body, template: step.next === 'enrol' && step.factor === 'passkey' ? 'passkey' : template };
      }
      const leadsBackHere = redirect?.split('?')[0] === pageUrl(call, `/${template}`);
      return { body, redirect: leadsBackHere ? urlsOf(call.http.options, call.req).home : redirect };
    },
  });

export const stepPages: Route[] = [
  stepPage('enrol', 'The enrolment page'),
  stepPage('verify', 'The page that asks for a retype, the phrase or a strong proof'),
  stepPage('done', 'The page of recovery codes, warnings and offers'),
];
