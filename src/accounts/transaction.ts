import { KeygaitError } from '../errors.js';
import { accountUpdate, type LockedAccount, lockAccount } from '../store/accounts.js';
import { attemptWrite } from '../store/attempts.js';
import { browserWrite } from '../store/browsers.js';
import { loadSecrets, type Secrets } from '../store/secrets.js';
import type { Account, Attempt, Db, KnownBrowser, Login } from '../store/tables.js';
import { createWriteBatch, type WriteBatch } from '../store/write-batch.js';
import type { Events } from './events.js';
import type { Services } from './services.js';
import { findKnownBrowser } from './sessions/browser-tokens.js';
import { findLiveLogin } from './sessions/identity.js';
import { userOf } from './user.js';
import type { Visitor } from './visitor.js';

type AccountEvent = Exclude<keyof Events, 'error'>;

/** A database transaction that holds one account's lock. Every decision about an account is made inside one. */
export interface AccountTransaction {
  services: Services;
  db: Db;
  now: number;
  /** Changes to it are stored when the transaction ends. */
  account: Account;
  /** The visitor's browser, if the account knows it. Changes to it are stored too. */
  browser: KnownBrowser | undefined;
  /** The visitor's login to this account, as it stands under the lock. */
  login: Omit<Login, 'id'> | undefined;
  secrets: Secrets;
  /** Run just before the commit. */
  writes: WriteBatch;
  /** The strictness that is set in the console, if one is. */
  siteThreshold: string | null;
  /** Changes to it reach the session and the cookies. */
  visitor: Visitor;
  /** Runs after the commit, without holding up the reply. */
  afterCommit(effect: () => unknown): void;
  /** Runs after the commit. The reply waits for it, and is its error if it fails. */
  beforeReply(effect: () => Promise<void>): void;
  emit<E extends AccountEvent>(event: E, details: Omit<Events[E], 'user'>): void;
  /** Throws, but keeps what has been written so far: a failed try must still count. */
  commitAndRefuse(error: KeygaitError): never;
}

export const noAccount = (): KeygaitError => new KeygaitError('not_found', 'There is no such account.');

function changedFields<Row extends object>(before: Row | undefined, after: Row): Partial<Row> | undefined {
  const changed = Object.entries(after).filter(([field, value]) => before?.[field as keyof Row] !== value);
  return changed.length ? (Object.fromEntries(changed) as Partial<Row>) : undefined;
}

/** Runs `change` on an account that `db` has locked or inserted. Call the result once `db` has committed. */
export async function changeLockedAccount<T>(
  services: Services,
  db: Db,
  { siteThreshold = null, ...account }: Account & Partial<LockedAccount>,
  visitor: Visitor,
  change: (tx: AccountTransaction) => Promise<T>,
): Promise<() => Promise<T>> {
  const awaited: (() => Promise<void>)[] = [];
  const effects: (() => unknown)[] = [];
  let refusal: KeygaitError | undefined;
  const writes = createWriteBatch(db, services.store.engine);
  const browser = await findKnownBrowser(services, db, account, visitor);
  const login = await findLiveLogin(services.settings, db, visitor.loginId);
  const tx: AccountTransaction = {
    services,
    db,
    now: services.settings.now(),
    account: { ...account },
    browser: browser && { ...browser },
    login: login?.accountId === account.id ? login : undefined,
    secrets: await loadSecrets(db, services.store.sealer, account.id, writes),
    writes,
    siteThreshold,
    visitor: { ...visitor },
    afterCommit: (effect) => void effects.push(effect),
    beforeReply: (effect) => void awaited.push(effect),
    emit(event, details) {
      tx.afterCommit(() => services.emit(event, { user: userOf(tx.account), ...details } as never, visitor.request));
    },
    commitAndRefuse(error) {
      refusal = error;
      throw error;
    },
  };

  const result = await change(tx).catch((error) => {
    if (!refusal || error !== refusal) throw error;
  });
  const accountChanges = changedFields(account, tx.account);
  if (accountChanges) writes.add('account', accountUpdate(db, account.id, accountChanges));
  if (tx.browser && changedFields(browser, tx.browser)) writes.add('browser', browserWrite(db, tx.browser));
  await writes.run();
  tx.visitor.identity = tx.login && { user: userOf(tx.account), provedAt: tx.login.provedAt };

  return async () => {
    for (const effect of effects) Promise.try(effect).catch((error) => services.emit('error', error));
    for (const effect of awaited) await effect();
    if (refusal) throw refusal;
    return result as T;
  };
}

export async function withAccount<T>(
  services: Services,
  id: string,
  visitor: Visitor,
  change: (tx: AccountTransaction) => Promise<T>,
  ifMissing: () => KeygaitError = noAccount,
): Promise<T> {
  const afterCommit = await services.store.db.transaction().execute(async (db) => {
    const account = await lockAccount(db, services.store.engine, id);
    if (!account) throw ifMissing();
    return changeLockedAccount(services, db, account, visitor, change);
  });
  return afterCommit();
}

/** Records a sign-in, or its progress. */
export function recordAttempt({ db, writes }: AccountTransaction, attempt: Attempt): void {
  writes.add(`attempt ${attempt.at}`, attemptWrite(db, attempt));
}

/** A sealed JSON value of the account's. */
export function readRecord<T>(tx: AccountTransaction, name: string): T | undefined {
  const plain = tx.secrets.read(name);
  return plain && JSON.parse(plain.toString());
}

export function writeRecord(tx: AccountTransaction, name: string, value: unknown): Promise<void> {
  return tx.secrets.write(name, Buffer.from(JSON.stringify(value)), tx.now);
}

/** Stores a list as a sealed record, and leaves no row for an empty one. */
export function writeList(tx: AccountTransaction, name: string, list: unknown[]): Promise<void> {
  return list.length ? writeRecord(tx, name, list) : tx.secrets.remove([name]);
}
