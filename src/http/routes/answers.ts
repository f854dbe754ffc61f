import type { StepResult } from '../../accounts/services.js';
import { issueTicket } from '../../flow/current-step.js';
import type { DoneStep, Step } from '../../flow/steps.js';
import { saveAuthState } from '../session/identity.js';
import { contentsOf, recordOf, updateRecord } from '../session/record.js';
import { updateCookies } from '../session/visitor.js';
import { safeReturn, urlsOf, withQuery } from '../urls.js';
import type { Answer, Call } from './route.js';

type Context = Omit<Call, 'input'>;

/** Notes where to go once signed in. An address that would leave the site is ignored. */
export function noteReturn({ http, req }: Context, address: unknown): void {
  const returnTo = safeReturn(http.options, address);
  if (returnTo) updateRecord(req, { returnTo });
}

/** `session.returnTo` is where Passport apps keep it. */
function returnUrl({ http, req }: Context): string {
  return recordOf(req).returnTo ?? safeReturn(http.options, contentsOf(req).returnTo) ?? urlsOf(http.options, req).home;
}

export function pageUrl({ http, req }: Context, path: string, notice?: string): string {
  const { base, signInUrl } = urlsOf(http.options, req);
  const url = path === '/login' ? signInUrl : base + path;
  return notice ? withQuery(url, 'notice', notice) : url;
}

const hasNews = (step: DoneStep): boolean => Boolean(step.recoveryCodes || step.failedTries || step.offers);

/** The page of a step. `done` has one only while it has something to show. */
export function pathOf(step: Step): string | undefined {
  if (step.next === 'done') return hasNews(step) ? '/done' : undefined;
  return step.next === 'enrol' || step.next === 'login' ? `/${step.next}` : '/verify';
}

export async function answerStep(call: Context, step: Step, notice?: string): Promise<Answer> {
  const shown = step.mail === 'failed' ? 'mail_failed' : notice;
  const returnTo = returnUrl(call);
  const path = pathOf(step) ?? (returnTo === pageUrl(call, '/account') ? '/account' : undefined);
  const redirect = path ? pageUrl(call, path, shown) : returnTo;
  if (step.next === 'done') return { body: { ...step, returnTo }, redirect };
  if (step.next !== 'enrol') return { body: step, redirect };
  return { body: { ...step, ticket: await issueTicket(call.services, recordOf(call.req).pendingId!) }, redirect };
}

/** Saves the session, and only then answers with the step. */
export async function saveAndAnswer(call: Context, { step, visitor }: StepResult, notice?: string): Promise<Answer> {
  updateCookies(call.req, call.res, call.visitor, visitor);
  await saveAuthState(call.http, call.services, call.req, call.visitor, visitor);
  return answerStep(call, step, notice);
}

/** For a request that changes no step. */
export const acknowledge = (call: Context, path: string, notice: string): Answer => ({
  body: { ok: true },
  redirect: pageUrl(call, path, notice),
});
