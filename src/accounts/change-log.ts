import { DAY_MS } from '../time.js';
import { currentBrowserId } from './sessions/browsers.js';
import { type AccountTransaction, readRecord, writeList } from './transaction.js';

const RECORD = 'changes';
/** A flood of later changes must not push out the email that the owner had. */
const MAX_EMAIL_CHANGES = 20;

/** A change to how an account is signed in to. A report shows these, and undoes the intruder's. */
export interface AccountChange {
  /** What was changed: the account's password, its email, or the factor of this name. */
  subject: { kind: 'password' } | EmailChange | { kind: 'added' | 'removed'; factor: string; id: string };
  at: number;
  /** The browser and the sign-in that it was made in. Both are null if it came from the app or an admin. */
  browserId: string | null;
  signInAt: number | null;
  undone?: true;
}

export interface EmailChange {
  kind: 'email';
  previous: string | null;
  wasVerified: boolean;
}

type Subject = AccountChange['subject'];

/** Oldest first. */
export function listChanges(tx: AccountTransaction): AccountChange[] {
  const keptSince = tx.now - tx.services.settings.keepAttemptsDays * DAY_MS;
  return (readRecord<AccountChange[]>(tx, RECORD) ?? []).filter(({ at }) => at >= keptSince);
}

export const saveChanges = (tx: AccountTransaction, changes: AccountChange[]): Promise<void> =>
  writeList(tx, RECORD, changes);

/** The log keeps only the latest change to each thing, so that it stays small however many are made. */
function replaces(later: Subject, earlier: Subject): boolean {
  if (!('factor' in later && 'factor' in earlier)) return later.kind === 'password' && earlier.kind === 'password';
  const areBothRemovals = later.kind === 'removed' && earlier.kind === 'removed';
  return later.factor === earlier.factor && (later.id === earlier.id || areBothRemovals);
}

export async function recordChange(tx: AccountTransaction, subject: Subject): Promise<void> {
  const kept = listChanges(tx).filter((change) => !replaces(subject, change.subject));
  const emailChanges = kept.filter((change) => change.subject.kind === 'email');
  const dropped = subject.kind === 'email' && emailChanges.length >= MAX_EMAIL_CHANGES && emailChanges.at(-1);
  const signInAt = tx.login?.at ?? null;
  const browserId = tx.login || tx.browser ? currentBrowserId(tx) : null;
  // Sign-ins in one millisecond are given later ones, and a change must not seem older than its sign-in.
  const change = { subject, at: Math.max(tx.now, signInAt ?? 0), browserId, signInAt };
  await saveChanges(tx, [...kept.filter((other) => other !== dropped), change]);
}
