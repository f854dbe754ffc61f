import { MINUTE_MS, type Services, type StepResult, type Visitor } from '../accounts/services.js';
import { enforce } from '../accounts/throttles.js';
import { type AccountTransaction, advancing, withAccount } from '../accounts/transaction.js';
import { KeygaitError } from '../errors.js';
import type { Packed } from '../factors/rhythm/packing.js';
import type { SignIn } from '../factors/rhythm/tries.js';
import type { Device } from '../rhythm/index.js';
import { deletePending, findPending, insertPending, updatePending } from '../store/pending.js';
import type { Attempt, Db, PendingRow } from '../store/tables.js';
import { randomId } from '../store/tokens.js';
import type { Factor, Text, VerifyStep } from './steps.js';

export const PENDING_MS: number = 10 * MINUTE_MS;

/** The password was right; a second factor is awaited. */
export interface Verifying extends SignIn {
  stage: 'verify';
  next: VerifyStep['next'];
  reason: VerifyStep['reason'];
  /** Monitor mode: the sign-in's entry, held until the code is given. */
  watched?: Packed | undefined;
}

/** What the owner has yet to see. */
export interface Notes {
  recoveryCodes?: string[] | undefined;
  failedTries?: number | undefined;
}

export interface Enrolling {
  stage: 'enrol';
  passwordHash: string | null;
  device: Device;
  factor: Factor;
  entries: Packed[];
  /** The evolved template, in base 64, once the last entry is in. */
  evolved?: string | undefined;
  authenticatorSecret?: string | undefined;
  /** The sign-in that this enrolment completes. Without one, the owner is signed in already. */
  attempt?: Attempt | undefined;
  notes: Notes;
}

/** Signed in, with something to show or to offer. Offers follow only a code or an enrolment. */
export interface Finished {
  stage: 'done';
  passwordHash: string | null;
  device: Device;
  offers: Factor[];
  notes: Notes;
}

export type Pending = Verifying | Enrolling | Finished;
type At<S extends Pending['stage']> = Extract<Pending, { stage: S }>;

export const stepExpired = (): KeygaitError =>
  new KeygaitError('step_expired', 'This step has expired or is already over. Sign in again.');
export const wrongStep = (): KeygaitError => new KeygaitError('wrong_step', 'That is not the step that you are at.');

const placeOf = (row: Pick<PendingRow, 'id' | 'accountId'>): string => `${row.accountId}\npending\n${row.id}`;

function seal({ services, account }: AccountTransaction, id: string, pending: Pending): Buffer {
  return services.store.sealer.seal(placeOf({ id, accountId: account.id }), Buffer.from(JSON.stringify(pending)));
}

export async function closePending({ db, visitor }: AccountTransaction): Promise<void> {
  if (visitor.pendingId) await deletePending(db, 'id', visitor.pendingId);
  visitor.pendingId = undefined;
}

/** Replaces the visitor's step with a new one, which has ten minutes of its own. */
export async function openPending(work: AccountTransaction, pending: Pending): Promise<void> {
  await closePending(work);
  const id = randomId();
  const { id: accountId, epoch } = work.account;
  await insertPending(work.db, {
    id,
    accountId,
    epoch,
    expiresAt: work.now + PENDING_MS,
    sealed: seal(work, id, pending),
  });
  work.visitor.pendingId = id;
}

export function savePending(work: AccountTransaction, pending: Pending): Promise<void> {
  const id = work.visitor.pendingId!;
  return updatePending(work.db, id, seal(work, id, pending));
}

export async function readPending<S extends Pending['stage']>(
  services: Services,
  db: Db,
  { pendingId }: Visitor,
  stages: S[],
): Promise<{ row: PendingRow; pending: At<S> }> {
  const row = pendingId ? await findPending(db, pendingId, services.settings.now()) : undefined;
  if (!row) throw stepExpired();
  const pending: At<S> = JSON.parse(services.store.sealer.open(placeOf(row), row.sealed).toString());
  if (!stages.includes(pending.stage as S)) throw wrongStep();
  return { row, pending };
}

/** Work on the visitor's unfinished step. It is read again under the account's lock, which makes it single-use. */
export async function withPending<S extends Pending['stage'], T>(
  services: Services,
  visitor: Visitor,
  stages: S[],
  change: (work: AccountTransaction, pending: At<S>) => Promise<T>,
): Promise<StepResult<T>> {
  const { accountId } = (await readPending(services, services.store.reader, visitor, stages)).row;
  const guarded = async (work: AccountTransaction): Promise<T> => {
    const { row, pending } = await readPending(services, work.db, visitor, stages);
    if (row.epoch !== work.account.epoch || work.account.disabled) throw stepExpired();
    return change(work, pending);
  };
  return withAccount(services, accountId, visitor, advancing(guarded), stepExpired);
}

/** Which of the two texts was typed. The password is checked by its slow hash: nothing faster is ever stored. */
export async function textOf(
  services: Services,
  visitor: Visitor,
  stages: Pending['stage'][],
  typed: string,
): Promise<Text> {
  const { row, pending } = await readPending(services, services.store.reader, visitor, stages);
  await enforce(services, 'entriesPerAccount', `${pending.stage}\n${row.accountId}\n${visitor.address}`);
  if (typed.normalize('NFC') === services.phrase) return 'phrase';
  const { passwordHash } = pending;
  if (passwordHash && (await services.hashing.run((slot) => slot.verify(passwordHash, typed)))) return 'password';
  throw wrongText();
}

export const wrongText = (): KeygaitError =>
  new KeygaitError('wrong_text', 'That is not the text that was asked for. Type it again.');
