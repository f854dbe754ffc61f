import { recordChange } from '../../accounts/change-log.js';
import { mailThrottle, notifyOwner } from '../../accounts/mail/send.js';
import { checkPassword } from '../../accounts/passwords/check.js';
import { requireStrongPassword } from '../../accounts/passwords/strength.js';
import { policyFor } from '../../accounts/policy.js';
import type { Services } from '../../accounts/services.js';
import { makeBrowserKnown } from '../../accounts/sessions/browsers.js';
import { FRESH_MS } from '../../accounts/sessions/identity.js';
import { endOtherSessions, endOwnSession, withLogin } from '../../accounts/sessions/logins.js';
import { enforceLimit } from '../../accounts/throttles.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { userOf } from '../../accounts/user.js';
import type { Visitor } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import { removeCredentials } from '../../factors/credentials.js';
import { type SecondFactorName, secondFactorNamed } from '../../factors/index.js';
import { offerRecoveryCodes } from '../../factors/recovery-codes/index.js';
import { eraseRhythm, passwordRhythm } from '../../factors/rhythm/index.js';
import type { Device } from '../../rhythm/index.js';
import { deleteAccount } from '../../store/accounts.js';
import type { Account } from '../../store/tables.js';
import { requireProof } from '../fresh-proof.js';
import { beginEnrolment, type EnrolmentStart, enrolIfNoFactor, finish } from '../steps/next-step.js';
import { withVisitor } from '../steps/pending.js';
import type { Step, StepResult } from '../steps/types.js';
import { mailConfirmation, replaceEmail } from './email.js';
import { hashIfNew, replacePassword, samePassword } from './new-password.js';

/** Every change takes the password and a fresh session. Rhythm is not enough: it is sometimes wrong. */
export interface Reauthentication {
  password?: string | undefined;
  /** What the visitor is typing on, for an enrolment that follows. */
  device?: Device | undefined;
}

type Change = (tx: AccountTransaction) => Promise<Step>;

const noSuchFactor = (): KeygaitError =>
  new KeygaitError('not_found', 'This account has no such factor.', { details: { problem: 'gone' } });

function requireRights(tx: AccountTransaction): void {
  requireProof(tx);
  // Where the app checks the password itself, a sign-in of the last few minutes stands for it.
  if (!tx.account.passwordHash && tx.now - tx.login!.at > FRESH_MS) {
    throw new KeygaitError('forbidden', 'Sign out and in again, then make this change within 10 minutes.', {
      details: { problem: 'old_sign_in' },
    });
  }
}

/** Checks the session and the password, then makes the change that `prepare` gives. Slow work belongs in `prepare`. */
async function makeChange(
  services: Services,
  visitor: Visitor,
  { password = '' }: Reauthentication,
  prepare: (account: Account) => Promise<Change>,
): Promise<StepResult> {
  const account = await withLogin(services, visitor, async (tx) => {
    requireRights(tx);
    return tx.account;
  });
  const checked = account.passwordHash ? await checkPassword(services, account, password, visitor) : undefined;
  const change = await prepare(account);
  const ifStillAllowed = (tx: AccountTransaction): Promise<Step> => {
    checked?.confirm(tx);
    requireRights(tx);
    return change(tx);
  };
  return withLogin(services, visitor, withVisitor(ifStillAllowed));
}

function enrolmentStart({ account }: AccountTransaction, device: Device = 'keyboard'): EnrolmentStart {
  return { passwordHash: account.passwordHash, device, warnings: {} };
}

function requireOwnPassword({ passwordHash }: Account): string {
  if (!passwordHash)
    throw new KeygaitError('forbidden', "This account's password and email are changed in the app.", {
      details: { problem: 'app_account' },
    });
  return passwordHash;
}

export function changePassword(
  services: Services,
  visitor: Visitor,
  request: Reauthentication & { newPassword: string },
): Promise<StepResult> {
  return makeChange(services, visitor, request, async (account) => {
    const oldHash = requireOwnPassword(account);
    await requireStrongPassword(services, request.newPassword, account);
    const passwordHash = await hashIfNew(services, request.newPassword, oldHash);
    if (!passwordHash) throw samePassword();
    const { mode } = await policyFor(services, userOf(account));
    return async (tx) => {
      const wasTimed = passwordRhythm.list(tx).length > 0;
      // A report may have forgotten this browser since the proof was given in it.
      await makeBrowserKnown(tx);
      await replacePassword(tx, passwordHash);
      if (mode === 'monitor') return finish(tx);
      const start = enrolmentStart(tx, request.device);
      return wasTimed
        ? beginEnrolment(tx, start, passwordRhythm.name)
        : ((await enrolIfNoFactor(tx, start)) ?? finish(tx));
    };
  });
}

/** Where mail is set up, the old email stays in use until the new one is confirmed. */
export async function changeEmail(
  services: Services,
  visitor: Visitor,
  request: Reauthentication & { email: string },
): Promise<StepResult> {
  const { email } = request;
  const { sendMail } = services.settings;
  return makeChange(services, visitor, request, async (account) => {
    requireOwnPassword(account);
    if (sendMail) await enforceLimit(services, mailThrottle('confirm', account.id));
    return async (tx) => {
      notifyOwner(tx, 'email_changed');
      await recordChange(tx, {
        kind: 'email',
        previous: tx.account.email,
        wasVerified: tx.account.emailVerified === 1,
      });
      if (sendMail) tx.account.newEmail = email;
      else await replaceEmail(tx, email, false);
      await endOtherSessions(tx);
      const done = await finish(tx);
      tx.beforeReply(async () => {
        if (sendMail) done.mail = await mailConfirmation(services, tx.account, email);
      });
      return done;
    };
  });
}

/** Also redoes a factor: the old one works until the new one is complete. It ends no session. */
export function addFactor(
  services: Services,
  visitor: Visitor,
  request: Reauthentication & { factor: SecondFactorName },
): Promise<StepResult> {
  const { factor, password, device = 'keyboard' } = request;
  return makeChange(services, visitor, request, async (account) => {
    const passwordHash =
      account.passwordHash ?? (password ? await services.hashing.run((slot) => slot.hash(password)) : null);
    return (tx) => {
      if (!secondFactorNamed(factor).enrolment.isPossible(tx, device, passwordHash !== null)) {
        throw new KeygaitError(
          'invalid_request',
          'That factor cannot be set up here. Rhythm needs your password, typed on a keyboard. A passkey needs HTTPS, and room in your list.',
          { details: { problem: 'impossible_factor' } },
        );
      }
      return beginEnrolment(tx, { passwordHash, device, warnings: {} }, factor);
    };
  });
}

/** It takes a fresh session, since swapped names would lead the owner to remove the wrong credential. */
export function renameCredential(
  services: Services,
  visitor: Visitor,
  request: { factor: SecondFactorName; id: string; name: string },
): Promise<void> {
  const factor = secondFactorNamed(request.factor);
  return withLogin(services, visitor, async (tx) => {
    requireProof(tx);
    if (!factor.rename || !factor.list(tx).some(({ id }) => id === request.id)) throw noSuchFactor();
    await factor.rename(tx, request.id, request.name);
  });
}

async function afterRemoval(tx: AccountTransaction, device: Device | undefined): Promise<Step> {
  await endOtherSessions(tx);
  notifyOwner(tx, 'factor_removed');
  return (await enrolIfNoFactor(tx, enrolmentStart(tx, device))) ?? finish(tx);
}

/** Removes the factor's credential with this `id`, or those for this `device`, or all of them. */
export function removeFactor(
  services: Services,
  visitor: Visitor,
  request: Reauthentication & { factor: SecondFactorName; id?: string | undefined },
): Promise<StepResult> {
  const { id, device } = request;
  const factor = secondFactorNamed(request.factor);
  return makeChange(services, visitor, request, async () => async (tx) => {
    const chosen = factor
      .list(tx)
      .filter((held) => (!id || held.id === id) && (!device || (held.device ?? device) === device));
    if (chosen.length === 0) throw noSuchFactor();
    await removeCredentials(tx, factor, chosen);
    for (const held of chosen) await recordChange(tx, { kind: 'removed', factor: factor.name, id: held.id });
    return afterRemoval(tx, device);
  });
}

export function deleteRhythm(services: Services, visitor: Visitor, request: Reauthentication): Promise<StepResult> {
  return makeChange(services, visitor, request, async () => async (tx) => {
    await eraseRhythm(tx);
    return afterRemoval(tx, request.device);
  });
}

/** It ends no session: if the reply is lost, the same session finds the set still on offer. */
export function replaceRecoveryCodes(
  services: Services,
  visitor: Visitor,
  request: Reauthentication,
): Promise<StepResult> {
  return makeChange(services, visitor, request, async () => async (tx) => {
    await offerRecoveryCodes(tx);
    notifyOwner(tx, 'codes_replaced');
    return finish(tx);
  });
}

export async function removeAccount(tx: AccountTransaction): Promise<void> {
  endOwnSession(tx);
  await tx.writes.run();
  await deleteAccount(tx.db, tx.account.id);
  tx.emit('accountDeleted', {});
}

export function deleteOwnAccount(services: Services, visitor: Visitor, request: Reauthentication): Promise<StepResult> {
  return makeChange(services, visitor, request, async (account) => {
    // The app's user would live on, and their password alone would then enrol a new record.
    if (!account.passwordHash)
      throw new KeygaitError('forbidden', 'This account is deleted in the app.', {
        details: { problem: 'app_account' },
      });
    return async (tx) => {
      await removeAccount(tx);
      return { next: 'login' };
    };
  });
}
