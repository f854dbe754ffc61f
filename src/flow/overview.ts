import { codeKinds, hasAuthenticator, recoveryCodesLeft } from '../accounts/codes.js';
import { disown, unlearn } from '../accounts/factors.js';
import { type Identity, leave, raiseEpoch, withLogin } from '../accounts/logins.js';
import { userOf } from '../accounts/names.js';
import type { Services, StepResult, Visitor } from '../accounts/services.js';
import { type AccountTransaction, advancing } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import { listTemplates } from '../factors/rhythm/templates.js';
import { recentAttempts } from '../store/attempts.js';
import { outcomeOf } from '../store/logins.js';
import type { Token } from '../store/tables.js';
import { listTokens, spendToken } from '../store/tokens.js';
import { finish } from './complete-sign-in.js';
import { PENDING_MS } from './pending.js';
import type { Overview, Step } from './steps.js';

const SIGN_INS_SHOWN = 20;
const SIGN_INS_EXPORTED = 10_000;

async function browsersOf({ db, account, now }: AccountTransaction): Promise<Token[]> {
  return (await listTokens(db, 'browser', account.id, now)).filter(({ epoch }) => epoch === account.epoch);
}

async function describeAccount(work: AccountTransaction, identity: Identity, signIns: number): Promise<Overview> {
  const { account, services } = work;
  return {
    user: userOf(account),
    emailVerified: account.emailVerified === 1,
    newEmail: account.newEmail,
    ownsPassword: account.passwordHash !== null,
    canMail: services.settings.sendMail !== undefined,
    touch: services.settings.rhythm.touch,
    consentedAt: account.consentedAt,
    templates: listTemplates(work),
    authenticator: hasAuthenticator(work),
    recoveryCodesLeft: recoveryCodesLeft(work),
    codes: codeKinds(work),
    browsers: (await browsersOf(work)).map(({ hash, data, expiresAt }) => ({ id: hash, agent: data, expiresAt })),
    signIns: (await recentAttempts(work.db, account.id, signIns)).map(
      ({ at, outcome, device, address, agent, label }) => ({
        at,
        outcome,
        device,
        address,
        agent,
        current: at === identity.at,
        disowned: label === 'impostor',
      }),
    ),
  };
}

export function overview(services: Services, visitor: Visitor): Promise<Overview> {
  return withLogin(services, visitor, (work, identity) => describeAccount(work, identity, SIGN_INS_SHOWN));
}

/** Timings and scores stay out: with them, one stolen session could forge the owner's rhythm for good. */
export function exportAccount(services: Services, visitor: Visitor): Promise<Overview & { createdAt: number }> {
  return withLogin(services, visitor, async (work, identity) => ({
    createdAt: work.account.createdAt,
    ...(await describeAccount(work, identity, SIGN_INS_EXPORTED)),
  }));
}

async function hasJustGivenCode({ db, now }: AccountTransaction, { user, at }: Identity): Promise<boolean> {
  const outcome = await outcomeOf(db, user.id, at);
  return now - at < PENDING_MS && (outcome === 'code' || outcome === 'enrolled');
}

export function notMe(services: Services, visitor: Visitor, at: number): Promise<StepResult> {
  const report = async (work: AccountTransaction, identity: Identity): Promise<Step> => {
    if (at === identity.at) throw new KeygaitError('invalid_request', 'That is the sign-in that you are using now.');
    const attempt = await disown(work, at);
    if (!attempt) throw new KeygaitError('not_found', 'This account has no such sign-in.');
    if (attempt.outcome === 'open' || (await hasJustGivenCode(work, identity))) return finish(work);
    // The accuser may be the intruder, by one match or a stolen cookie. They go out too, and only a code lets anyone in.
    await unlearn(work, identity.at);
    await leave(work);
    return { next: 'login' };
  };
  return withLogin(services, visitor, async (work, identity) => ({
    step: await report(work, identity),
    visitor: work.visitor,
  }));
}

export function forgetBrowser(services: Services, visitor: Visitor, id: string): Promise<void> {
  return withLogin(services, visitor, async (work) => {
    const browser = (await browsersOf(work)).find(({ hash }) => hash === id);
    if (!browser) throw new KeygaitError('not_found', 'This account remembers no such browser.');
    await spendToken(work.db, browser);
  });
}

export function signOutEverywhere(services: Services, visitor: Visitor): Promise<StepResult> {
  const endAll = async (work: AccountTransaction): Promise<{ next: 'login' }> => {
    await leave(work);
    work.visitor.browserToken = undefined;
    await raiseEpoch(work);
    work.emit('signOut', {});
    return { next: 'login' };
  };
  return withLogin(services, visitor, advancing(endAll));
}
