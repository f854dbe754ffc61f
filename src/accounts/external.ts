import { KeygaitError } from '../errors.js';
import { blankAccount, findAccount, insertAccount } from '../store/accounts.js';
import type { Account } from '../store/tables.js';
import { replaceAddress } from './addresses.js';
import { removeAccount, replacePassword } from './changes.js';
import { finish, letIn } from './conclude.js';
import type { Advance, Core, Visitor } from './core.js';
import { appKey, userOf } from './names.js';
import { readPending, savePending } from './pending.js';
import { admit, modeOf, openSignIn } from './sign-in.js';
import type { Entry, Step } from './steps.js';
import { advancing, NOBODY, type Work, withAccount } from './work.js';

/** A user whom the app has authenticated in its own way. */
export interface AppUser {
  id: string;
  username?: string | undefined;
  email?: string | null | undefined;
  /** Only an address that the app has verified is sent codes and notices. */
  emailVerified?: boolean | undefined;
}

async function accountFor(core: Core, { id, username, email }: AppUser): Promise<Account> {
  const known = await findAccount(core.store.reader, 'id', id);
  if (known) return known;
  const names = { id, username: username ?? id, usernameKey: appKey(id), email: email ?? null };
  await insertAccount(core.store.db, blankAccount({ ...names, source: 'app', createdAt: core.settings.now() }));
  return (await findAccount(core.store.db, 'id', id))!;
}

/** The app's table is the authority on its own users' names and addresses. */
async function follow(work: Work, { username, email, emailVerified }: AppUser): Promise<void> {
  const { account } = work;
  if (account.source !== 'app') return;
  account.username = username ?? account.username;
  if (email === undefined) return;
  await replaceAddress(work, email, emailVerified ?? (email === account.email && account.emailVerified === 1));
}

/** The second factor, for a user whose first the app has checked. Without a password, the phrase is asked for. */
export async function challenge(core: Core, visitor: Visitor, user: AppUser, entry: Partial<Entry>): Promise<Advance> {
  const { text: password, sample, device } = entry;
  const account = await accountFor(core, user);
  const mode = await modeOf(core, userOf(account));
  const arrive = async (work: Work): Promise<Step> => {
    await follow(work, user);
    return admit(work, { mode, passwordHash: password === undefined ? null : UNHASHED, sample, device });
  };
  const advance = await withAccount(core, account.id, visitor, advancing(arrive));
  if (password !== undefined && advance.step.next !== 'done')
    await keepPassword(core, account.id, advance.visitor, password);
  return advance;
}

/** Stands in until a step turns out to need the hash, so that a sign-in that matches at once costs none. */
const UNHASHED = 'unhashed';

async function keepPassword(core: Core, accountId: string, visitor: Visitor, password: string): Promise<void> {
  const passwordHash = await core.hashing.run((slot) => slot.hash(password));
  await withAccount(core, accountId, visitor, async (work) => {
    const { pending } = await readPending(core, work.db, visitor, ['verify', 'enrol']);
    await savePending(work, { ...pending, passwordHash });
  });
}

/** Signs a user in with no second factor, because the app says that their own way in is enough. */
export async function admitUnchallenged(core: Core, visitor: Visitor, user: AppUser): Promise<Advance> {
  const { id } = await accountFor(core, user);
  const arrive = async (work: Work): Promise<Step> => {
    await follow(work, user);
    const { attempt } = await openSignIn(work, { mode: 'enforce', passwordHash: null });
    await letIn(work, attempt, 'admitted');
    return finish(work);
  };
  return withAccount(core, id, visitor, advancing(arrive));
}

/** The app may report on a user who never met keygait; there is then nothing to do. */
async function ifKnown(core: Core, id: string, change: (work: Work) => Promise<void>): Promise<void> {
  await withAccount(core, id, NOBODY, change).catch((error) => {
    if (!(error instanceof KeygaitError && error.code === 'not_found')) throw error;
  });
}

/** Any hash that keygait held is of the old password, so it goes too. */
export const passwordChanged = (core: Core, id: string): Promise<void> =>
  ifKnown(core, id, (work) => replacePassword(work, null));

export const userRemoved = (core: Core, id: string): Promise<void> => ifKnown(core, id, removeAccount);
