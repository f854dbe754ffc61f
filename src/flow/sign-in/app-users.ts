import { ratePassword } from '../../accounts/passwords/strength.js';
import { policyFor } from '../../accounts/policy.js';
import type { Services } from '../../accounts/services.js';
import { type AccountTransaction, withAccount } from '../../accounts/transaction.js';
import { userOf } from '../../accounts/user.js';
import { NO_VISITOR, type Visitor } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import { parseAuthenticator } from '../../factors/authenticator/index.js';
import type { Entry } from '../../factors/factor.js';
import { blankAccount, findAccount, insertAccount } from '../../store/accounts.js';
import { appKey } from '../../store/name-key.js';
import type { Account } from '../../store/tables.js';
import { removeAccount } from '../account/changes.js';
import { replaceEmail } from '../account/email.js';
import { replacePassword } from '../account/new-password.js';
import { bringAuthenticator } from '../sign-up/add-account.js';
import { savePending, withPending, withVisitor } from '../steps/pending.js';
import type { Step, StepResult } from '../steps/types.js';
import { finishWithoutProof } from './complete-sign-in.js';
import { openSignIn, refuseIfDisabled } from './open-sign-in.js';
import { startSecondFactor } from './sign-in.js';

/** Stands in until a step turns out to need the hash, so that a sign-in that matches at once costs none. */
const NOT_YET_HASHED = 'unhashed';

/** A user whom the app has authenticated in its own way. */
export interface AppUser {
  id: string;
  username?: string | undefined;
  email?: string | null | undefined;
  /** Only an email that the app has verified is sent codes and notices. */
  emailVerified?: boolean | undefined;
  /** The language of the user's mail, such as `de`. It holds until the app gives another, or null to follow the browser. */
  language?: string | null | undefined;
}

async function findOrCreateAccount({ store, settings }: Services, { id, username, email }: AppUser): Promise<Account> {
  const known = await findAccount(store.reader, id);
  if (known) return known;
  const names = { id, username: username ?? id, usernameKey: appKey(id), email: email ?? null };
  await insertAccount(store.db, blankAccount({ ...names, source: 'app', createdAt: settings.now() }));
  return (await findAccount(store.db, id))!;
}

/** The app's table is the authority on its own users' names, emails and languages. */
async function copyDetails(tx: AccountTransaction, user: AppUser): Promise<void> {
  const { account } = tx;
  const { username, email = account.email, emailVerified, language } = user;
  if (account.source !== 'app') return;
  account.username = username ?? account.username;
  if (language !== undefined) account.languageIsFixed = language ? 1 : 0;
  account.language = language ?? account.language;
  await replaceEmail(tx, email, emailVerified ?? (email === account.email && account.emailVerified === 1));
}

/** The second factor, for a user whose first the app has checked. Without a password, the phrase is asked for. */
export async function signInAppUser(
  services: Services,
  visitor: Visitor,
  user: AppUser,
  { text, sample, device }: Partial<Entry>,
): Promise<StepResult> {
  const account = await findOrCreateAccount(services, user);
  const policy = await policyFor(services, userOf(account));
  const password =
    text === undefined
      ? { passwordHash: null }
      : {
          passwordHash: NOT_YET_HASHED,
          entry: { text, sample },
          hasWeakPassword: !ratePassword(services, text, account).acceptable,
        };
  const goOn = async (tx: AccountTransaction): Promise<Step> => {
    await copyDetails(tx, user);
    return startSecondFactor(tx, { policy, device, ...password });
  };
  const result = await withAccount(services, account.id, visitor, withVisitor(goOn));
  if (text === undefined || result.step.next === 'done') return result;

  const passwordHash = await services.hashing.run((slot) => slot.hash(text));
  await withPending(
    services,
    result.visitor,
    ['verify', 'consent', 'enrol'],
    async (tx, pending) => savePending(tx, { ...pending, passwordHash }),
    account.id,
  );
  return result;
}

/** Signs a user in with no second factor, because the app says that their own way in is enough. */
export async function admitAppUser(services: Services, visitor: Visitor, user: AppUser): Promise<StepResult> {
  const { id } = await findOrCreateAccount(services, user);
  const admit = async (tx: AccountTransaction): Promise<Step> => {
    refuseIfDisabled(tx);
    await copyDetails(tx, user);
    const signIn = await openSignIn(tx, { policy: { mode: 'enforce', strongProofOnly: false }, passwordHash: null });
    return finishWithoutProof(tx, signIn, 'admitted');
  };
  return withAccount(services, id, visitor, withVisitor(admit));
}

/** The app may report on a user who never met keygait. There is then nothing to do. */
async function ifKnown<T>(
  services: Services,
  id: string,
  change: (tx: AccountTransaction) => Promise<T>,
  visitor = NO_VISITOR,
): Promise<T | undefined> {
  return withAccount(services, id, visitor, change).catch((error) => {
    if (!(error instanceof KeygaitError && error.code === 'not_found')) throw error;
    return undefined;
  });
}

/** Any hash that keygait held is of the old password, so it goes too. Gives the visitor, whose session goes on. */
export function appPasswordChanged(services: Services, id: string, visitor: Visitor): Promise<Visitor | undefined> {
  return ifKnown(services, id, (tx) => replacePassword(tx, null).then(() => tx.visitor), visitor);
}

export function appUserUpdated(services: Services, user: AppUser): Promise<void> {
  return ifKnown(services, user.id, (tx) => {
    if (tx.account.source === 'app') return copyDetails(tx, user);
    throw new KeygaitError(
      'invalid_request',
      "This account is keygait's own: its owner changes it on the account page.",
    );
  });
}

/** Only ever a first factor, so that an app may call it at each sign-in without bringing back one that was removed. */
export async function importAuthenticator(services: Services, user: AppUser, secret: string): Promise<boolean> {
  const brought = parseAuthenticator(secret);
  const { id, enrolled } = await findOrCreateAccount(services, user);
  if (enrolled) return false;
  return withAccount(services, id, NO_VISITOR, async (tx) => {
    if (tx.account.enrolled) return false;
    await copyDetails(tx, user);
    await bringAuthenticator(tx, brought);
    return true;
  });
}

export const appUserRemoved = (services: Services, id: string): Promise<void> => ifKnown(services, id, removeAccount);
