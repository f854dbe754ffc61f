import type { Services } from '../../accounts/services.js';
import { type AccountTransaction, withAccount } from '../../accounts/transaction.js';
import type { Visitor } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import type { SecondFactorName } from '../../factors/index.js';
import type { PackedSample } from '../../factors/rhythm/packing.js';
import type { Device } from '../../rhythm/index.js';
import { findPending, pendingDelete, pendingInsert, pendingUpdate } from '../../store/pending.js';
import type { Attempt, Db, PendingRow } from '../../store/tables.js';
import { randomId } from '../../store/tokens.js';
import { MINUTE_MS } from '../../time.js';
import type { StepResult, VerifyStep, Warnings } from './types.js';

/** A sign-in whose first factor has passed. */
export interface SignIn {
  attempt: Attempt;
  /** Checks a retyped password. Null if none was given, as after another strategy's sign-in. */
  passwordHash: string | null;
  strongProofOnly: boolean;
  /** The policy would refuse this password today. */
  hasWeakPassword: boolean;
}

/** A second factor is awaited. */
export interface Verifying extends SignIn, Pick<VerifyStep, 'next' | 'reason'> {
  stage: 'verify';
  /** Monitor mode: the sign-in's entry, held until the proof is given. */
  monitored?: PackedSample | undefined;
}

/** Monitor mode's first sign-in: the owner is asked whether they may be timed. */
export interface Consenting extends SignIn {
  stage: 'consent';
}

export interface Enrolling {
  stage: 'enrol';
  passwordHash: string | null;
  device: Device;
  factor: SecondFactorName;
  draft: unknown;
  /** The sign-in that this enrolment completes. Without one, the owner is signed in already. */
  signIn?: Omit<SignIn, 'passwordHash'> | undefined;
  warnings: Warnings;
}

/** Signed in, with something to show or to offer. */
export interface Finished {
  stage: 'done';
  passwordHash: string | null;
  device: Device;
  offers: SecondFactorName[];
  warnings: Warnings;
}

/** An unfinished step, kept sealed in the database. The session holds only its id. */
export type Pending = Verifying | Consenting | Enrolling | Finished;
type Stage = Pending['stage'];
type At<S extends Stage> = Extract<Pending, { stage: S }>;

/** How long a step waits for the next request. An enrolment may mean installing an app. */
export const IDLE_MS: Record<Stage, number> = {
  verify: 10 * MINUTE_MS,
  consent: 30 * MINUTE_MS,
  enrol: 30 * MINUTE_MS,
  done: 10 * MINUTE_MS,
};
/** Progress extends a step no further than this. */
const LONGEST_MS = 60 * MINUTE_MS;
/** A step is padded to a multiple of this, so that its size does not tell what it says. */
const PADDING_BYTES = 2048;

export const stepExpired = (): KeygaitError =>
  new KeygaitError('step_expired', 'This step has expired or is already over. Sign in again.');
export const wrongStep = (): KeygaitError => new KeygaitError('wrong_step', 'That is not the step that you are at.');

const associatedDataOf = (accountId: string, id: string): string => `${accountId}\npending\n${id}`;

function seal({ services, account }: AccountTransaction, id: string, pending: Pending): Buffer {
  const json = JSON.stringify(pending);
  const padded = Buffer.alloc(PADDING_BYTES * Math.ceil(Buffer.byteLength(json) / PADDING_BYTES), ' ');
  padded.write(json);
  return services.store.sealer.seal(associatedDataOf(account.id, id), padded);
}

export function closePending({ db, writes, visitor }: AccountTransaction): void {
  if (visitor.pendingId) writes.add(visitor.pendingId, pendingDelete(db, visitor.pendingId));
  visitor.pendingId = undefined;
}

/** Replaces the visitor's step with a new one. */
export function openPending(tx: AccountTransaction, pending: Pending): void {
  closePending(tx);
  const id = randomId();
  const row: PendingRow = {
    id,
    accountId: tx.account.id,
    credentialVersion: tx.account.credentialVersion,
    expiresAt: tx.now + IDLE_MS[pending.stage],
    endsAt: tx.now + LONGEST_MS,
    sealed: seal(tx, id, pending),
  };
  tx.writes.add(id, pendingInsert(tx.db, row));
  tx.visitor.pendingId = id;
}

/** Stores the step's progress, which gives it more time. */
export function savePending(tx: AccountTransaction, pending: Pending): void {
  const id = tx.visitor.pendingId!;
  const progress = { sealed: seal(tx, id, pending), expiresAt: tx.now + IDLE_MS[pending.stage] };
  tx.writes.add(id, pendingUpdate(tx.db, id, progress));
}

export interface FoundPending<P extends Pending = Pending> {
  row: PendingRow;
  pending: P;
}

export async function readPending<S extends Stage>(
  { store, settings }: Services,
  db: Db,
  { pendingId }: Visitor,
  stages: S[],
): Promise<FoundPending<At<S>>> {
  const row = pendingId ? await findPending(db, pendingId, settings.now()) : undefined;
  if (!row) throw stepExpired();
  const pending: At<S> = JSON.parse(store.sealer.open(associatedDataOf(row.accountId, row.id), row.sealed).toString());
  if (!stages.includes(pending.stage as S)) throw wrongStep();
  return { row, pending };
}

/** Adds the visitor, as the transaction leaves them, to the step that `change` gives. */
export function withVisitor<S, Rest extends unknown[]>(
  change: (tx: AccountTransaction, ...rest: Rest) => Promise<S>,
): (tx: AccountTransaction, ...rest: Rest) => Promise<StepResult<S>> {
  return async (tx, ...rest) => {
    const step = await change(tx, ...rest);
    tx.visitor.mayBeTimed = tx.account.consentedAt !== null;
    return { step, visitor: tx.visitor };
  };
}

/** A transaction on the visitor's unfinished step. It is read under the account's lock, which makes it single-use. */
export async function withPending<S extends Stage, T>(
  services: Services,
  visitor: Visitor,
  stages: S[],
  change: (tx: AccountTransaction, pending: At<S>) => Promise<T>,
  accountId?: string,
): Promise<StepResult<T>> {
  const id = accountId ?? (await readPending(services, services.store.reader, visitor, stages)).row.accountId;
  const ifStillPending = async (tx: AccountTransaction): Promise<T> => {
    const { row, pending } = await readPending(services, tx.db, visitor, stages);
    if (row.credentialVersion !== tx.account.credentialVersion || tx.account.disabled) throw stepExpired();
    return change(tx, pending);
  };
  return withAccount(services, id, visitor, withVisitor(ifStillPending), stepExpired);
}
