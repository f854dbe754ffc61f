import { KeygaitError } from '../errors.js';
import { lockAccount, updateAccount } from '../store/accounts.js';
import { loadSecrets, type Secrets } from '../store/secrets.js';
import type { Account, Db } from '../store/tables.js';
import type { Events } from './events.js';
import { userOf } from './names.js';
import type { Services, StepResult, Visitor } from './services.js';

type AccountEvent = Exclude<keyof Events, 'error'>;

/** One transaction that holds one account. Every decision about an account is made inside one. */
export interface AccountTransaction {
  services: Services;
  db: Db;
  now: number;
  /** Changes to it are stored when the work ends. */
  account: Account;
  secrets: Secrets;
  /** Changes to it reach the session and the cookies. */
  visitor: Visitor;
  /** Runs after the commit, without holding up the reply. */
  after(effect: () => unknown): void;
  /** Runs after the commit. The reply waits for it, and is its error if it fails. */
  beforeReply(effect: () => Promise<void>): void;
  emit<E extends AccountEvent>(event: E, details: Omit<Events[E], 'user'>): void;
  /** Throws, but keeps what has been written so far: a failed try must still count. */
  refuse(error: KeygaitError): never;
}

/** For changes that come from code or from an admin. */
export const NO_VISITOR: Visitor = { address: '', agent: '' };

export const noAccount = (): KeygaitError => new KeygaitError('not_found', 'There is no such account.');

/** Runs `change` in the transaction `db`, and gives what is to be done once that has committed. */
export async function workOn<T>(
  services: Services,
  db: Db,
  account: Account,
  visitor: Visitor,
  change: (work: AccountTransaction) => Promise<T>,
): Promise<() => Promise<T>> {
  const awaited: (() => Promise<void>)[] = [];
  const effects: (() => unknown)[] = [];
  let refusal: KeygaitError | undefined;
  const work: AccountTransaction = {
    services,
    db,
    now: services.settings.now(),
    account: { ...account },
    secrets: await loadSecrets(db, services.store.sealer, account.id),
    visitor: { ...visitor },
    after: (effect) => void effects.push(effect),
    beforeReply: (effect) => void awaited.push(effect),
    emit: (event, details) =>
      work.after(() => services.emit(event, { user: userOf(work.account), ...details } as never)),
    refuse(error) {
      refusal = error;
      throw error;
    },
  };

  const result = await change(work).catch((error) => {
    if (!refusal || error !== refusal) throw error;
  });
  const changes = Object.entries(work.account).filter(([field, value]) => account[field as keyof Account] !== value);
  if (changes.length) await updateAccount(db, account.id, Object.fromEntries(changes));

  return async () => {
    for (const effect of effects) new Promise((done) => done(effect())).catch((error) => services.emit('error', error));
    for (const effect of awaited) await effect();
    if (refusal) throw refusal;
    return result as T;
  };
}

export async function withAccount<T>(
  services: Services,
  id: string,
  visitor: Visitor,
  change: (work: AccountTransaction) => Promise<T>,
  missing: () => KeygaitError = noAccount,
): Promise<T> {
  const conclude = await services.store.db.transaction().execute(async (tx) => {
    const account = await lockAccount(tx, services.store.engine, id);
    if (!account) throw missing();
    return workOn(services, tx, account, visitor, change);
  });
  return conclude();
}

/** Adds the visitor, as the work leaves them, to the step that `change` gives. */
export function advancing<S>(
  change: (work: AccountTransaction) => Promise<S>,
): (work: AccountTransaction) => Promise<StepResult<S>> {
  return async (work) => ({ step: await change(work), visitor: work.visitor });
}

/** A sealed JSON value of the account's. */
export function readRecord<T>(work: AccountTransaction, name: string): T | undefined {
  const plain = work.secrets.read(name);
  return plain && JSON.parse(plain.toString());
}

export function writeRecord(work: AccountTransaction, name: string, value: unknown): Promise<void> {
  return work.secrets.write(name, Buffer.from(JSON.stringify(value)), work.now);
}
