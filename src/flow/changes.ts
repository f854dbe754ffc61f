import { changeCodes, hasAuthenticator, issueRecoveryCodes, renewRecoveryCodes, spendCode } from '../accounts/codes.js';
import { eraseRhythm, restoreTries } from '../accounts/factors.js';
import { leave, raiseEpoch, startLogin, withLogin } from '../accounts/logins.js';
import { notify, send } from '../accounts/mail.js';
import { userOf } from '../accounts/names.js';
import { checkPassword, requireStrong } from '../accounts/passwords.js';
import type { Services, StepResult, Visitor } from '../accounts/services.js';
import { enforce } from '../accounts/throttles.js';
import { type AccountTransaction, advancing } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import { dropGathered } from '../factors/rhythm/monitor.js';
import { DEVICES, listTemplates, removeTemplates } from '../factors/rhythm/templates.js';
import { clearTries } from '../factors/rhythm/tries.js';
import type { Device } from '../rhythm/index.js';
import { deleteAccount } from '../store/accounts.js';
import type { Account } from '../store/tables.js';
import { beginEnrolment, finish, hasFactor } from './complete-sign-in.js';
import { factorsFor } from './describe-step.js';
import { confirmation, replaceAddress } from './email.js';
import { PENDING_MS } from './pending.js';
import { modeOf } from './sign-in.js';
import type { Factor, Step } from './steps.js';

/** Every change takes both. Rhythm is not enough: one false accept must not become a takeover. */
export interface Reauthentication {
  password?: string | undefined;
  code: string;
  device?: Device | undefined;
}

type Change = (work: AccountTransaction) => Promise<Step>;

/**
 * Checks the password, then the code, then makes the change that `plan` gave, all or nothing. `plan` runs before the
 * code is spent and outside the transaction: refusals and hashing belong there.
 */
async function authorise(
  services: Services,
  visitor: Visitor,
  { password, code }: Reauthentication,
  plan: (account: Account) => Promise<Change>,
): Promise<StepResult> {
  const { account, at } = await withLogin(services, visitor, async (work, { at }) => ({ account: work.account, at }));
  // Where the app checks the password itself, a sign-in of the last few minutes stands for it.
  if (!account.passwordHash && services.settings.now() - at > PENDING_MS) {
    throw new KeygaitError('forbidden', 'Sign out and in again, then make this change within 10 minutes.');
  }
  const proof = account.passwordHash
    ? await checkPassword(services, account.usernameKey, account, password ?? '', visitor)
    : undefined;
  if (proof) await withLogin(services, visitor, proof.confirm);
  const change = await plan(account);
  const spendAndChange = async (work: AccountTransaction): Promise<Step> => {
    if (work.account.epoch !== account.epoch) throw new KeygaitError('not_signed_in', 'Sign in again.');
    await spendCode(work, code);
    // The session gains rights here, so a copy of its cookie must not come along.
    await startLogin(work, at);
    return change(work);
  };
  return withLogin(services, visitor, advancing(spendAndChange));
}

/** Goes on to enrol `factor`, if one is given. New recovery codes come first, so that they cannot be missed. */
async function thenEnrol(
  work: AccountTransaction,
  factor: Factor | undefined,
  device: Device = 'keyboard',
  passwordHash = work.account.passwordHash,
): Promise<Step> {
  const recoveryCodes = await renewRecoveryCodes(work);
  if (factor && !recoveryCodes) return beginEnrolment(work, { passwordHash, device, factor, notes: {} });
  const offers = factorsFor(work.services.settings, device, passwordHash).filter(
    (each) => factor && (each === factor || each === 'authenticator'),
  );
  return finish(work, { passwordHash, device, offers, notes: { recoveryCodes } });
}

function requireOwnPassword(account: Account): void {
  if (!account.passwordHash)
    throw new KeygaitError('forbidden', "This account's password and address are changed in the app.");
}

/** A new password has no template, and voids every other session. Only a code gives spent tries back. */
export async function replacePassword(work: AccountTransaction, passwordHash: string | null): Promise<void> {
  Object.assign(work.account, { passwordHash, newEmail: null });
  await removeTemplates(work, ['password']);
  await dropGathered(work);
  await raiseEpoch(work);
  work.emit('passwordChanged', {});
  notify(work, 'password_changed');
}

export function changePassword(
  services: Services,
  visitor: Visitor,
  request: Reauthentication & { newPassword: string },
): Promise<StepResult> {
  return authorise(services, visitor, request, async (account) => {
    requireOwnPassword(account);
    await requireStrong(services, request.newPassword, account);
    const passwordHash = await services.hashing.run((slot) => slot.hash(request.newPassword));
    const enforced = (await modeOf(services, userOf(account))) === 'enforce';
    return async (work) => {
      const wasTimed = listTemplates(work).some(({ text }) => text === 'password');
      await replacePassword(work, passwordHash);
      await restoreTries(work);
      return thenEnrol(work, wasTimed && enforced ? 'password' : undefined, request.device);
    };
  });
}

/** Where mail is set up, the old address stays in use until the new one is confirmed. */
export async function changeEmail(
  services: Services,
  visitor: Visitor,
  request: Reauthentication & { email: string },
): Promise<StepResult> {
  const { email } = request;
  let changed: Account | undefined;
  const advance = await authorise(services, visitor, request, async (account) => {
    requireOwnPassword(account);
    if (services.settings.sendMail) await enforce(services, 'mailsPerAccount', `confirm\n${account.id}`);
    return async (work) => {
      notify(work, 'email_changed');
      if (services.settings.sendMail) work.account.newEmail = email;
      else await replaceAddress(work, email, false);
      await raiseEpoch(work);
      changed = work.account;
      return thenEnrol(work, undefined);
    };
  });
  if (services.settings.sendMail)
    advance.step.mail = await send(services, await confirmation(services, changed!, email));
  return advance;
}

/** Also redoes a factor: the old one works until the new one is complete. */
export function addFactor(
  services: Services,
  visitor: Visitor,
  request: Reauthentication & { factor: Factor },
): Promise<StepResult> {
  const { factor, password, device = 'keyboard' } = request;
  return authorise(services, visitor, request, async (account) => {
    const passwordHash =
      account.passwordHash ?? (password ? await services.hashing.run((slot) => slot.hash(password)) : null);
    if (!factorsFor(services.settings, device, passwordHash).includes(factor)) {
      throw new KeygaitError('invalid_request', 'That factor needs your password, typed on a keyboard.');
    }
    return (work) => thenEnrol(work, factor, device, passwordHash);
  });
}

/** Someone who removes their last factor is taken straight to another, or each sign-in would cost a recovery code. */
async function afterRemoval(work: AccountTransaction, device: Device | undefined, instead: Factor): Promise<Step> {
  await raiseEpoch(work);
  notify(work, 'factor_removed');
  return thenEnrol(work, hasFactor(work) ? undefined : instead, device);
}

export function removeFactor(
  services: Services,
  visitor: Visitor,
  request: Reauthentication & { factor: Factor },
): Promise<StepResult> {
  const { factor, device } = request;
  return authorise(services, visitor, request, async () => async (work) => {
    const devices = device ? [device] : DEVICES;
    const present =
      factor === 'authenticator'
        ? hasAuthenticator(work)
        : listTemplates(work).some((template) => template.text === factor && devices.includes(template.device));
    if (!present) throw new KeygaitError('not_found', 'This account has no such factor.');
    if (factor === 'authenticator') {
      await changeCodes(work, { authenticator: undefined });
      work.emit('factorRemoved', { factor });
    } else {
      await removeTemplates(work, [factor], devices);
      await clearTries(work);
    }
    return afterRemoval(work, device, factor === 'authenticator' ? 'password' : 'authenticator');
  });
}

export function deleteRhythm(services: Services, visitor: Visitor, request: Reauthentication): Promise<StepResult> {
  return authorise(services, visitor, request, async () => async (work) => {
    await eraseRhythm(work);
    return afterRemoval(work, request.device, 'authenticator');
  });
}

export function replaceRecoveryCodes(
  services: Services,
  visitor: Visitor,
  request: Reauthentication,
): Promise<StepResult> {
  return authorise(services, visitor, request, async () => async (work) => {
    const recoveryCodes = await issueRecoveryCodes(work);
    await raiseEpoch(work);
    return finish(work, { notes: { recoveryCodes } });
  });
}

export async function removeAccount(work: AccountTransaction): Promise<void> {
  await leave(work);
  await deleteAccount(work.db, work.account.id);
  work.emit('accountDeleted', {});
}

export function deleteOwnAccount(services: Services, visitor: Visitor, request: Reauthentication): Promise<StepResult> {
  return authorise(services, visitor, request, async (account) => {
    // The app's user would live on, and their password alone would then enrol a new record.
    if (!account.passwordHash) throw new KeygaitError('forbidden', 'This account is deleted in the app.');
    return async (work) => {
      await removeAccount(work);
      return { next: 'login' };
    };
  });
}
