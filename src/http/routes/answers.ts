import { issueTicket } from '../../flow/sign-up/tickets.js';
import type { DoneStep, Step, StepResult } from '../../flow/steps/types.js';
import { saveAuthState } from '../session/identity.js';
import { recordOf } from '../session/record.js';
import { returnUrlOf } from '../session/return-url.js';
import { updateBrowserCookies } from '../session/visitor.js';
import { urlsOf, withQuery } from '../urls.js';
import type { Answer, Call } from './route.js';

type CallContext = Omit<Call, 'input'>;

export function pageUrl({ http, req }: CallContext, path: string, notice?: string): string {
  const { base, signInUrl } = urlsOf(http.options, req);
  const url = path === '/login' ? signInUrl : base + path;
  return notice ? withQuery(url, 'notice', notice) : url;
}

const hasNews = ({ recoveryCodes, otherSignIns, offers, changePassword }: DoneStep): boolean =>
  Boolean(recoveryCodes || otherSignIns || offers || changePassword);

/** The page of a step. `done` has one only while it has something to show. */
export function pathOf(step: Step): string | undefined {
  if (step.next === 'done') return hasNews(step) ? '/done' : undefined;
  if (step.next === 'confirm') return withQuery('/register/sent', 'email', step.email);
  return step.next === 'enrol' || step.next === 'login' ? `/${step.next}` : '/verify';
}

function noticeOf(step: Step, notice: string | undefined): string | undefined {
  if (step.mail === 'failed') return 'mail_failed';
  return step.next === 'login' && step.lapsed ? 'step_lapsed' : notice;
}

/** Where a browser goes for a step. That a password is weak is stored nowhere, so it travels in the URL. */
function redirectFor(call: CallContext, step: Step, returnTo: string, notice: string | undefined): string {
  const path = pathOf(step) ?? (returnTo === pageUrl(call, '/account') ? '/account' : undefined);
  const url = path ? pageUrl(call, path, noticeOf(step, notice)) : returnTo;
  return step.next === 'done' && step.changePassword === 'weak' ? withQuery(url, 'changePassword', 'weak') : url;
}

export async function answerStep(call: CallContext, step: Step, notice?: string): Promise<Answer> {
  const returnTo = returnUrlOf(call.http.options, call.req);
  const redirect = redirectFor(call, step, returnTo, notice);
  if (step.next === 'done') return { body: { ...step, returnTo }, redirect };
  if (step.next !== 'enrol') return { body: step, redirect };
  const ticket = issueTicket(call.services, { ...recordOf(call.req), language: call.visitor.language });
  return { body: { ...step, ticket }, redirect };
}

/** Stores what a flow has made of the visitor, in the session and the cookies. */
export async function saveVisitor(
  { http, services, req, res, visitor }: CallContext,
  result: Pick<StepResult, 'visitor'>,
): Promise<void> {
  updateBrowserCookies(req, res, visitor, result.visitor);
  await saveAuthState(http, services, req, visitor, result.visitor);
}

/** Saves the session, and only then answers with the step. */
export async function saveAndAnswer(call: CallContext, result: StepResult, notice?: string): Promise<Answer> {
  await saveVisitor(call, result);
  return answerStep(call, result.step, notice);
}

/** For a request that changes no step. */
export const acknowledge = (call: CallContext, path: string, notice: string): Answer => ({
  body: { ok: true },
  redirect: pageUrl(call, path, notice),
});
