import { type AccountChange, listChanges } from '../../accounts/change-log.js';
import type { Services } from '../../accounts/services.js';
import { KNOWN_MS } from '../../accounts/sessions/browser-tokens.js';
import { isRemembered, knownBrowsers } from '../../accounts/sessions/browsers.js';
import { withLogin } from '../../accounts/sessions/logins.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { userOf } from '../../accounts/user.js';
import type { Visitor } from '../../accounts/visitor.js';
import { hasAuthenticator } from '../../factors/authenticator/index.js';
import { SECOND_FACTORS } from '../../factors/index.js';
import { recoveryCodesLeft } from '../../factors/recovery-codes/index.js';
import { listTemplates } from '../../factors/rhythm/templates.js';
import { MAX_TRIES } from '../../rhythm/index.js';
import { recentAttempts, recentAttemptsThat } from '../../store/attempts.js';
import type { Attempt, KnownBrowser } from '../../store/tables.js';
import { needsProof, proofsOfSession } from '../fresh-proof.js';
import { describeSignIn } from '../sign-in/warnings.js';
import type { BrowserRecord, ChangeRecord, Overview } from '../steps/types.js';
import { offeredRecoveryCodes } from './offered-codes.js';

/** Counted apart, so that no number of stopped sign-ins pushes one that got in off the page. */
const COMPLETED_SHOWN = 20;
const STOPPED_SHOWN = 10;
const SIGN_INS_EXPORTED = 10_000;

export function describeBrowser(tx: AccountTransaction, browser: KnownBrowser): BrowserRecord {
  const { id, agent, lastUsedAt, rememberedUntil } = browser;
  const remembered = isRemembered(browser, tx.now);
  const expiresAt = remembered ? rememberedUntil : lastUsedAt + KNOWN_MS;
  return { id, agent, lastUsedAt, remembered, expiresAt, current: id === tx.browser?.id };
}

export function describeChange({ subject, at, undone }: AccountChange): ChangeRecord {
  return { kind: subject.kind, ...('factor' in subject && { factor: subject.factor }), at, undone: undone === true };
}

function describeReport(tx: AccountTransaction): Overview['report'] {
  const { reportedAt } = tx.account;
  if (reportedAt === null) return null;
  return {
    at: reportedAt,
    changes: listChanges(tx)
      .filter(({ at }) => at >= reportedAt)
      .map(describeChange),
  };
}

async function describeAccount(
  tx: AccountTransaction,
  attempts: Attempt[],
  olderSignIns: number | null,
): Promise<Overview> {
  const { account } = tx;
  const { settings } = tx.services;
  return {
    user: userOf(account),
    emailVerified: account.emailVerified === 1,
    newEmail: account.newEmail,
    ownsPassword: account.passwordHash !== null,
    canMail: settings.sendMail !== undefined,
    touch: settings.rhythm.touch,
    consentedAt: account.consentedAt,
    credentials: SECOND_FACTORS.flatMap((factor) => factor.list(tx).map((held) => ({ ...held, factor: factor.name }))),
    canAdd: SECOND_FACTORS.filter(({ enrolment }) => enrolment.isPossible(tx, 'keyboard', true)).map(
      ({ name }) => name,
    ),
    templates: listTemplates(tx),
    authenticator: hasAuthenticator(tx),
    recoveryCodesLeft: recoveryCodesLeft(tx),
    recoveryCodesUnsaved: offeredRecoveryCodes(tx) !== undefined,
    codes: proofsOfSession(tx),
    needsProof: needsProof(tx),
    newBrowserTriesLeft: Math.max(0, MAX_TRIES - account.tries),
    browsers: (await knownBrowsers(tx)).map((browser) => describeBrowser(tx, browser)),
    signIns: attempts.map((attempt) => describeSignIn(tx, attempt)),
    olderSignIns,
    report: describeReport(tx),
  };
}

/** `before` pages through the sign-ins. */
export function readOverview(services: Services, visitor: Visitor, before?: number): Promise<Overview> {
  return withLogin(services, visitor, async (tx) => {
    const { db, account } = tx;
    const completed = await recentAttemptsThat(db, account.id, 'completed', { limit: COMPLETED_SHOWN, before });
    const stopped = await recentAttemptsThat(db, account.id, 'open', { limit: STOPPED_SHOWN, before });
    const older = completed[COMPLETED_SHOWN - 1]?.at ?? null;
    const shown = [...completed, ...stopped.filter(({ at }) => at > (older ?? 0))].sort((a, b) => b.at - a.at);
    return describeAccount(tx, shown, older);
  });
}

/** Timings and scores stay out: with them, one stolen session could forge the owner's rhythm for good. */
export function exportAccount(services: Services, visitor: Visitor): Promise<Overview & { createdAt: number }> {
  return withLogin(services, visitor, async (tx) => {
    const attempts = await recentAttempts(tx.db, tx.account.id, SIGN_INS_EXPORTED);
    return { createdAt: tx.account.createdAt, ...(await describeAccount(tx, attempts, null)) };
  });
}
