import type { Advance } from '../accounts/core.js';
import { issueTicket } from '../accounts/state.js';
import type { DoneStep, Step } from '../accounts/steps.js';
import { addressesOf, safeReturn, withQuery } from './addresses.js';
import { keepVisitor } from './identity.js';
import type { Answer, Call } from './route.js';
import { contentsOf, recordOf, updateRecord } from './session.js';
import { updateCookies } from './visitor.js';

type Context = Omit<Call, 'input'>;

/** Notes where to go once signed in. An address that would leave the site is ignored. */
export function noteReturn({ site, req }: Context, address: unknown): void {
  const returnTo = safeReturn(site.options, address);
  if (returnTo) updateRecord(req, { returnTo });
}

/** `session.returnTo` is where Passport apps keep it. */
function returnAddress({ site, req }: Context): string {
  return (
    recordOf(req).returnTo ?? safeReturn(site.options, contentsOf(req).returnTo) ?? addressesOf(site.options, req).home
  );
}

export function pageAddress({ site, req }: Context, path: string, notice?: string): string {
  const { base, signInUrl } = addressesOf(site.options, req);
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
  const returnTo = returnAddress(call);
  const path = pathOf(step) ?? (returnTo === pageAddress(call, '/account') ? '/account' : undefined);
  const redirect = path ? pageAddress(call, path, shown) : returnTo;
  if (step.next === 'done') return { body: { ...step, returnTo }, redirect };
  if (step.next !== 'enrol') return { body: step, redirect };
  return { body: { ...step, ticket: await issueTicket(call.core, recordOf(call.req).pendingId!) }, redirect };
}

/** Saves the session, and only then answers with the step. */
export async function advanceTo(call: Context, { step, visitor }: Advance, notice?: string): Promise<Answer> {
  updateCookies(call.req, call.res, call.visitor, visitor);
  await keepVisitor(call.site, call.core, call.req, call.visitor, visitor);
  return answerStep(call, step, notice);
}

/** For a request that changes no step. */
export const acknowledge = (call: Context, path: string, notice: string): Answer => ({
  body: { ok: true },
  redirect: pageAddress(call, path, notice),
});
