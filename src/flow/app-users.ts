import { appKey, userOf } from '../accounts/names.js';
import type { Services, StepResult, Visitor } from '../accounts/services.js';
import { type AccountTransaction, advancing, NO_VISITOR, withAccount } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import { blankAccount, findAccount, insertAccount } from '../store/accounts.js';
import type { Account } from '../store/tables.js';
import { removeAccount, replacePassword } from './changes.js';
import { finish, letIn } from './complete-sign-in.js';
import { replaceAddress } from './email.js';
import { readPending, savePending } from './pending.js';
import { admit, modeOf, openSignIn } from './sign-in.js';
import type { Entry, Step } from './steps.js';

/** A user whom the app has authenticated in its own way. */
export interface AppUser {
  id: string;
  username?: string | undefined;
  email?: string | null | undefined;
  /** Only an address that the app has verified is sent codes and notices. */
  emailVerified?: boolean | undefined;
}

async function accountFor(services: Services, { id, username, email }: AppUser): Promise<Account> {
  const known = await findAccount(services.store.reader, 'id', id);
  if (known) return known;
  const names = { id, username: username ?? id, usernameKey: appKey(id), email: email ?? null };
  await insertAccount(services.store.db, blankAccount({ ...names, source: 'app', createdAt: services.settings.now() }));
  return (await findAccount(services.store.db, 'id', id))!;
}

/** The app's table is the authority on its own users' names and addresses. */
async function follow(work: AccountTransaction, { username, email, emailVerified }: AppUser): Promise<void> {
  const { account } = work;
  if (account.source !== 'app') return;
  account.username = username ?? account.username;
  if (email === undefined) return;
  await replaceAddress(work, email, emailVerified ?? (email === account.email && account.emailVerified === 1));
}

/** The second factor, for a user whose first the app has checked. Without a password, the phrase is asked for. */
export async function challenge(
  services: Services,
  visitor: Visitor,
  user: AppUser,
  entry: Partial<Entry>,
): Promise<StepResult> {
  const { text: password, sample, device } = entry;
  const account = await accountFor(services, user);
  const mode = await modeOf(services, userOf(account));
  const arrive = async (work: AccountTransaction): Promise<Step> => {
    await follow(work, user);
    return admit(work, { mode, passwordHash: password === undefined ? null : UNHASHED, sample, device });
  };
  const advance = await withAccount(services, account.id, visitor, advancing(arrive));
  if (password !== undefined && advance.step.next !== 'done')
    await keepPassword(services, account.id, advance.visitor, password);
  return advance;
}

/** Stands in until a step turns out to need the hash, so that a sign-in that matches at once costs none. */
const UNHASHED = 'unhashed';

async function keepPassword(services: Services, accountId: string, visitor: Visitor, password: string): Promise<void> {
  const passwordHash = await services.hashing.run((slot) => slot.hash(password));
  await withAccount(services, accountId, visitor, async (work) => {
    const { pending } = await readPending(services, work.db, visitor, ['verify', 'enrol']);
    await savePending(work, { ...pending, passwordHash });
  });
}

/** Signs a user in with no second factor, because the app says that their own way in is enough. */
export async function admitUnchallenged(services: Services, visitor: Visitor, user: AppUser): Promise<StepResult> {
  const { id } = await accountFor(services, user);
  const arrive = async (work: AccountTransaction): Promise<Step> => {
    await follow(work, user);
    const { attempt } = await openSignIn(work, { mode: 'enforce', passwordHash: null });
    await letIn(work, attempt, 'admitted');
    return finish(work);
  };
  return withAccount(services, id, visitor, advancing(arrive));
}

/** The app may report on a user who never met keygait; there is then nothing to do. */
async function ifKnown(
  services: Services,
  id: string,
  change: (work: AccountTransaction) => Promise<void>,
): Promise<void> {
  await withAccount(services, id, NO_VISITOR, change).catch((error) => {
    if (!(error instanceof KeygaitError && error.code === 'not_found')) throw error;
  });
}

/** Any hash that keygait held is of the old password, so it goes too. */
export const passwordChanged = (services: Services, id: string): Promise<void> =>
  ifKnown(services, id, (work) => replacePassword(work, null));

export const userRemoved = (services: Services, id: string): Promise<void> => ifKnown(services, id, removeAccount);
