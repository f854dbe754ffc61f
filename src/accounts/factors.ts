import { dropGathered } from '../factors/rhythm/monitor.js';
import { listTemplates, readTemplate, removeTemplates, TEXTS, writeTemplate } from '../factors/rhythm/templates.js';
import { clearTries, MAX_TRIES } from '../factors/rhythm/tries.js';
import { forget } from '../rhythm/index.js';
import { eraseScores, labelAttempt } from '../store/attempts.js';
import type { Attempt } from '../store/tables.js';
import { changeCodes } from './codes.js';
import { raiseEpoch } from './logins.js';
import type { AccountTransaction } from './transaction.js';

/** Removes the templates, and the entries kept toward or against them. */
export async function dropRhythm(work: AccountTransaction): Promise<void> {
  await removeTemplates(work, TEXTS);
  await dropGathered(work);
  await clearTries(work);
}

/** Gives back the rhythm tries and the code tries. */
export async function restoreTries(work: AccountTransaction): Promise<void> {
  await clearTries(work);
  await changeCodes(work, { failures: {} });
}

/** For an owner who withdraws consent: nothing that was measured of their typing is left. */
export async function eraseRhythm(work: AccountTransaction): Promise<void> {
  await dropRhythm(work);
  await eraseScores(work.db, work.account.id);
  work.account.consentedAt = null;
}

/** Leaves no factor, code or session. The account stays marked as enrolled, so its password alone opens nothing. */
export async function wipeFactors(work: AccountTransaction): Promise<void> {
  await dropRhythm(work);
  await work.secrets.remove(['codes']);
  work.account.newEmail = null;
  work.visitor.browserToken = undefined;
  await raiseEpoch(work);
}

/** Takes the entries of one sign-in out of every template. */
export async function unlearn(work: AccountTransaction, at: number): Promise<void> {
  await dropGathered(work, at);
  for (const { text, device } of listTemplates(work)) {
    const stored = readTemplate(work, text, device);
    if (stored) await writeTemplate(work, text, { ...stored, template: await forget(stored.template, at) });
  }
}

/**
 * Marks a sign-in as someone else's, and gives it, or `undefined` if there is none at that time. If it got in, it is
 * unlearned, other sessions end, and rhythm is off until the owner has given a code.
 */
export async function disown(work: AccountTransaction, at: number): Promise<Attempt | undefined> {
  const attempt = await labelAttempt(work.db, work.account.id, at, 'impostor');
  if (!attempt) return undefined;
  work.emit('disowned', { at });
  if (attempt.outcome === 'open') return attempt;
  await unlearn(work, at);
  work.account.tries = MAX_TRIES;
  work.account.newEmail = null;
  await raiseEpoch(work);
  return attempt;
}
