import { isDeepStrictEqual } from 'node:util';
import { type AccountChange, type EmailChange, listChanges, saveChanges } from '../accounts/change-log.js';
import type { Services } from '../accounts/services.js';
import { forgetBrowsers, knownBrowsers, stopRemembering } from '../accounts/sessions/browsers.js';
import { isFresh, proofRequired } from '../accounts/sessions/identity.js';
import { endOtherSessions, endOwnSession, isTrustedSession, withLogin } from '../accounts/sessions/logins.js';
import type { AccountTransaction } from '../accounts/transaction.js';
import type { Visitor } from '../accounts/visitor.js';
import { KeygaitError } from '../errors.js';
import { removeCredentials } from '../factors/credentials.js';
import { FACTORS, PROOF_FACTORS } from '../factors/index.js';
import { offerRecoveryCodesIfShort } from '../factors/recovery-codes/index.js';
import { dropTemplatesLearnedSince } from '../factors/rhythm/index.js';
import { unlearnSince } from '../factors/rhythm/learning.js';
import { dropGathered } from '../factors/rhythm/monitor.js';
import { giveBackNewBrowsersTries } from '../factors/rhythm/tries.js';
import { findAttempt, labelAttempt } from '../store/attempts.js';
import type { Attempt, KnownBrowser } from '../store/tables.js';
import { replaceEmail } from './account/email.js';
import { describeBrowser, describeChange } from './account/overview.js';
import { proofsOfSession } from './fresh-proof.js';
import { describeSignIn } from './sign-in/warnings.js';
import { finish } from './steps/next-step.js';
import { withVisitor } from './steps/pending.js';
import type { ReportPreview, Step, StepResult } from './steps/types.js';

/** What a report does, besides ending every other session and turning rhythm off in new browsers. */
interface ReportPlan {
  forgets: KnownBrowser[];
  /** All that was changed since the sign-in. Those marked `undone` are undone by the report. */
  changes: AccountChange[];
  unlearns: boolean;
  signsOut: boolean;
}

export async function findSignIn(tx: AccountTransaction, at: number): Promise<Attempt> {
  const attempt = await findAttempt(tx.db, tx.account.id, at);
  if (!attempt)
    throw new KeygaitError('not_found', 'This account has no such sign-in.', { details: { problem: 'gone' } });
  return attempt;
}

/** The sign-in's own browser, and each one that it could have led to. With no login, the reporter is an admin. */
function isSuspect(tx: AccountTransaction, browser: KnownBrowser, attempt: Attempt): boolean {
  if (browser.id === attempt.browserId) return true;
  if (browser.knownAt === null) return browser !== tx.browser || attempt.browserId === null;
  return browser.knownAt >= attempt.at && !(browser === tx.browser && isFresh(tx.login, tx.now));
}

/** Whoever made the sign-in holds the credentials that its browser has used since, however long ago those were added. */
function credentialsHeldBy(tx: AccountTransaction, { at, browserId }: Attempt): AccountChange[] {
  if (browserId === null) return [];
  return PROOF_FACTORS.flatMap(({ name, proof }) =>
    (proof.usedSince?.(tx, browserId, at) ?? []).map(
      (id): AccountChange => ({ subject: { kind: 'added', factor: name, id }, at, browserId, signInAt: null }),
    ),
  );
}

/** Made in the reported sign-in, or in a browser that is not the owner's, whether or not the account still knows it. */
function isIntruders(
  { login }: AccountTransaction,
  { browserId, signInAt }: AccountChange,
  attempt: Attempt,
  ownersBrowsers: KnownBrowser[],
): boolean {
  if (signInAt === attempt.at) return true;
  if (browserId === null || signInAt === login?.at) return false;
  return ownersBrowsers.every(({ id }) => id !== browserId);
}

async function planReport(tx: AccountTransaction, attempt: Attempt): Promise<ReportPlan> {
  const since = listChanges(tx).filter(({ at }) => at >= attempt.at);
  if (tx.login && !isTrustedSession(tx)) {
    // This reporter may be the intruder, so they can take away only what a match in a new browser gives.
    const couldLast = attempt.browser === 'known' || ['code', 'passkey', 'enrolled'].includes(attempt.outcome);
    if (couldLast) throw proofRequired();
    return { forgets: [], changes: since, unlearns: false, signsOut: true };
  }

  const browsers = await knownBrowsers(tx);
  const forgets = browsers.filter((browser) => isSuspect(tx, browser, attempt));
  const signsOut = forgets.includes(tx.browser!) && !isFresh(tx.login, tx.now);
  const ownersBrowsers = browsers.filter((browser) => browser === tx.browser || !forgets.includes(browser));
  const canUndo = (change: AccountChange): boolean =>
    !signsOut && ['added', 'email'].includes(change.subject.kind) && isIntruders(tx, change, attempt, ownersBrowsers);
  const changes = since.map((change): AccountChange => (canUndo(change) ? { ...change, undone: true } : change));
  const isUndone = ({ subject }: AccountChange): boolean =>
    changes.some((change) => change.undone && isDeepStrictEqual(change.subject, subject));
  const held = credentialsHeldBy(tx, attempt).filter((each) => canUndo(each) && !isUndone(each));
  changes.push(...held.map((each): AccountChange => ({ ...each, undone: true })));
  return { forgets, changes, unlearns: true, signsOut };
}

async function undoChanges(tx: AccountTransaction, since: number, planned: AccountChange[]): Promise<void> {
  const logged = listChanges(tx);
  const wasUndone = logged.filter(({ at }) => at >= since).map(({ undone }) => undone);
  // The earliest, even if another report has undone it: each later one replaced an email of the intruder's.
  const firstEmail = planned.find(({ subject, undone }) => undone && subject.kind === 'email')?.subject as EmailChange;
  for (const { subject } of planned.filter(({ undone }, i) => undone && !wasUndone[i])) {
    if (subject.kind === 'email') await replaceEmail(tx, firstEmail.previous, firstEmail.wasVerified);
    if (subject.kind !== 'added') continue;
    const factor = FACTORS.find(({ name }) => name === subject.factor)!;
    const added = factor.list(tx).filter(({ id }) => id === subject.id);
    await removeCredentials(tx, factor, added);
  }
  await saveChanges(tx, [...logged.filter(({ at }) => at < since), ...planned]);
}

/** Marks a sign-in as someone else's, and takes away all that it gave them. */
export async function evict(tx: AccountTransaction, attempt: Attempt): Promise<void> {
  const { account } = tx;
  const { at } = attempt;
  const plan = await planReport(tx, attempt);
  await labelAttempt(tx.db, account.id, at, 'impostor');
  account.reportedAt = Math.min(at, account.reportedAt ?? at);
  account.newEmail = null;
  if (plan.unlearns) {
    Object.assign(account, { trustsSeenCookies: 0, enrolmentBrowserId: null });
    // Only a known browser teaches, so with none to forget, what was learned is the owner's.
    if (plan.forgets.length) await dropTemplatesLearnedSince(tx, at);
    await unlearnSince(tx, at);
    await dropGathered(tx, at);
  }
  await undoChanges(tx, at, plan.changes);
  await stopRemembering(tx, { keepOwn: false });
  await forgetBrowsers(tx, plan.forgets);
  if (plan.signsOut) endOwnSession(tx);
  await endOtherSessions(tx);
  tx.emit('disowned', { at });
}

async function findOtherSignIn(tx: AccountTransaction, at: number): Promise<Attempt> {
  if (at === tx.login!.at)
    throw new KeygaitError('invalid_request', 'That is the sign-in that you are using now.', {
      details: { problem: 'own_sign_in' },
    });
  return findSignIn(tx, at);
}

export function previewReport(services: Services, visitor: Visitor, at: number): Promise<ReportPreview> {
  return withLogin(services, visitor, async (tx) => {
    const attempt = await findOtherSignIn(tx, at);
    const { forgets, changes, signsOut } = await planReport(tx, attempt);
    return {
      signIn: describeSignIn(tx, attempt),
      forgets: forgets.map((browser) => describeBrowser(tx, browser)),
      changes: changes.map(describeChange),
      signsOut,
      codes: proofsOfSession(tx),
    };
  });
}

/** "That was not me". It can cost the owner their own way in, so it must be confirmed. */
export function reportSignIn(
  services: Services,
  visitor: Visitor,
  at: number,
  isConfirmed: boolean,
): Promise<StepResult> {
  const report = async (tx: AccountTransaction): Promise<Step> => {
    const attempt = await findOtherSignIn(tx, at);
    if (!isConfirmed)
      throw new KeygaitError('confirmation_required', 'Read what reporting this sign-in does, then confirm it.', {
        details: { problem: 'report' },
      });
    await evict(tx, attempt);
    // The intruder's set may have taken the place of the owner's.
    if (isFresh(tx.login, tx.now)) await offerRecoveryCodesIfShort(tx);
    return tx.login ? finish(tx) : { next: 'login' };
  };
  return withLogin(services, visitor, withVisitor(report));
}

/** "That was me": gives back the tries that new browsers spent in these sign-ins, or with none named, in any. */
export function confirmSignIns(services: Services, visitor: Visitor, times: number[] | undefined): Promise<void> {
  return withLogin(services, visitor, async (tx) => {
    if (!isTrustedSession(tx)) throw proofRequired();
    for (const at of times ?? []) {
      if ((await findSignIn(tx, at)).label !== 'impostor') await labelAttempt(tx.db, tx.account.id, at, 'owner');
    }
    await giveBackNewBrowsersTries(tx, times);
  });
}
