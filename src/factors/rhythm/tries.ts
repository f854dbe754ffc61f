import { notify } from '../../accounts/mail.js';
import { type AccountTransaction, readRecord, writeRecord } from '../../accounts/transaction.js';
import type { Text } from '../../flow/steps.js';
import { type Device, type Sample, verifyTries } from '../../rhythm/index.js';
import type { Attempt } from '../../store/tables.js';
import { type Packed, pack, unpack } from './packing.js';
import { DEVICES, readTemplate, strictnessFor, TEXTS, teach } from './templates.js';

export const MAX_TRIES = 3;

/** A sign-in that has passed the password. */
export interface SignIn {
  attempt: Attempt;
  /** Checks a retyped password. Null if none was given, as after another strategy's sign-in. */
  passwordHash: string | null;
  /** Shared by the sign-ins that one session starts over, so that its own failures are not taken for a stranger's. */
  visit: number;
}

interface Try {
  at: number;
  visit: number;
  text: Text;
  device: Device;
  sample: Packed;
}

const failedTries = (work: AccountTransaction): Try[] => readRecord<Try[]>(work, 'tries') ?? [];

/** How many of the failed tries on the account were someone else's. */
export function triesFromElsewhere(work: AccountTransaction, { visit }: SignIn): number {
  return failedTries(work).filter((failed) => failed.visit !== visit).length;
}

/**
 * Spends one of the account's tries on an entry, pooled with every failed one before it. Without a template that fits
 * the entry, nothing is spent and the answer is no.
 */
export async function tryEntry(
  work: AccountTransaction,
  signIn: SignIn,
  text: Text,
  sample: Sample,
): Promise<'match' | 'no_match' | 'unscored'> {
  const { attempt, visit } = signIn;
  const template = readTemplate(work, text, attempt.device)?.template;
  if (work.account.tries >= MAX_TRIES || template?.length !== sample.hold.length) return 'unscored';

  const earlier = failedTries(work);
  const pool = earlier.flatMap((failed) => {
    const against = readTemplate(work, failed.text, failed.device)?.template;
    const sample = unpack(failed.sample);
    return against?.length === sample.hold.length ? [{ template: against, sample }] : [];
  });
  const { score, accepted } = verifyTries([...pool, { template, sample }], { strictness: await strictnessFor(work) });
  attempt.text = text;
  attempt.tries += 1;
  attempt.score = Math.max(score, attempt.score ?? score);
  attempt.matched = accepted ? 1 : 0;
  if (accepted) return 'match';

  await writeRecord(work, 'tries', [
    ...earlier,
    { at: attempt.at, visit, text, device: attempt.device, sample: pack(sample) },
  ]);
  work.account.tries += 1;
  work.emit('signInFailed', { at: 'rhythm', address: work.visitor.address });
  if (work.account.tries === MAX_TRIES) notify(work, 'failed_tries');
  return 'no_match';
}

export async function clearTries(work: AccountTransaction): Promise<void> {
  work.account.tries = 0;
  await work.secrets.remove(['tries']);
}

/** After a match or a code: the templates learn this sign-in's entries, and nobody else's. */
export async function settleTries(
  work: AccountTransaction,
  signIn: SignIn,
  matched?: { text: Text; sample: Sample },
): Promise<void> {
  const { at, device: lastDevice } = signIn.attempt;
  const own = failedTries(work)
    .filter((failed) => failed.at === at)
    .map(({ text, device, sample }) => ({ text, device, sample: unpack(sample) }))
    .concat(matched ? [{ ...matched, device: lastDevice }] : []);
  for (const text of TEXTS) {
    for (const device of DEVICES) {
      const samples = own.filter((entry) => entry.text === text && entry.device === device).map(({ sample }) => sample);
      await teach(work, text, device, samples, at);
    }
  }
  if (work.account.tries < MAX_TRIES && triesFromElsewhere(work, signIn)) notify(work, 'failed_tries');
  await clearTries(work);
}
