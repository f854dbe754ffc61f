import { notifyOwner } from '../../accounts/mail/send.js';
import { browserKind, currentBrowserId } from '../../accounts/sessions/browsers.js';
import { accountStrictness } from '../../accounts/strictness.js';
import { type AccountTransaction, readRecord, writeList } from '../../accounts/transaction.js';
import { cameClose, type Device, isTyped, MAX_TRIES, type Sample, type Try, verifyTries } from '../../rhythm/index.js';
import { updateBrowsers } from '../../store/browsers.js';
import type { Attempt } from '../../store/tables.js';
import type { CheckedEntry, Text } from '../factor.js';
import { isReplayOfUnlearned, keepAgainstReplay, learnEntry } from './learning.js';
import { type PackedSample, packSample, unpackSample } from './packing.js';
import { storedScore } from './stored-score.js';
import { readTemplate } from './templates.js';

const RECORD = 'tries';

interface FailedTry {
  /** Of its sign-in. */
  at: number;
  text: Text;
  device: Device;
  sample: PackedSample;
  /** The next three are absent from a try of format 1, which counts as a new browser's. */
  browserId?: string;
  isFromKnown?: boolean;
  wasClose?: boolean;
}

const failedTries = (tx: AccountTransaction): FailedTry[] => readRecord(tx, RECORD) ?? [];

/** A known browser has tries of its own. All new browsers share the account's. */
const triesHolder = (tx: AccountTransaction): { tries: number } => tx.browser ?? tx.account;

export const triesLeft = (tx: AccountTransaction): number => Math.max(0, MAX_TRIES - triesHolder(tx).tries);

const isInOwnPool = ({ browser }: AccountTransaction, failed: FailedTry): boolean =>
  browser ? failed.isFromKnown === true && failed.browserId === browser.id : !failed.isFromKnown;

/** The sample, if a person typed it who has agreed to be timed. Any other is as good as a filled-in password. */
export function usableSample(
  { account }: AccountTransaction,
  sample: Sample | undefined,
  device: Device,
): Sample | undefined {
  return sample && account.consentedAt !== null && isTyped(sample, { device }) ? sample : undefined;
}

function earlierTries(tx: AccountTransaction, entry: CheckedEntry): Try[] {
  const texts = { password: undefined, phrase: tx.services.phrase, [entry.of]: entry.text };
  return failedTries(tx).flatMap((failed) => {
    const template = isInOwnPool(tx, failed) ? readTemplate(tx, failed.text, failed.device)?.template : undefined;
    const sample = unpackSample(failed.sample);
    return template?.length === sample.hold.length ? [{ template, sample, text: texts[failed.text] }] : [];
  });
}

/**
 * Spends a try on an entry, pooled with the failed tries before it, and notes the result on the attempt. An entry that
 * no template fits spends nothing.
 */
export async function tryEntry(
  tx: AccountTransaction,
  attempt: Attempt,
  entry: CheckedEntry,
): Promise<'match' | 'no_match' | 'unscored'> {
  const { of: text, sample } = entry;
  const { device } = attempt;
  const template = readTemplate(tx, text, device)?.template;
  if (!sample || !triesLeft(tx) || template?.length !== sample.hold.length) return 'unscored';

  const tries = [...earlierTries(tx, entry), { template, sample, text: entry.text }];
  const strictness = accountStrictness(tx);
  const options = { strictness, browser: browserKind(tx) };
  const verdict = verifyTries(tries, options);
  const isMatch = verdict.accepted && !isReplayOfUnlearned(tx, sample);
  const score = Math.max(storedScore(text, tries, options, verdict), attempt.score ?? Number.NEGATIVE_INFINITY);
  Object.assign(attempt, { text, tries: attempt.tries + 1, score, strictness, matched: isMatch ? 1 : 0 });
  if (isMatch) return 'match';

  const failed: FailedTry = {
    at: attempt.at,
    text,
    device,
    sample: packSample(sample),
    browserId: currentBrowserId(tx),
    isFromKnown: tx.browser !== undefined,
    wasClose: cameClose(template, sample, { text: entry.text }),
  };
  await writeList(tx, RECORD, [...failedTries(tx), failed]);
  triesHolder(tx).tries += 1;
  tx.emit('signInFailed', { at: 'rhythm', address: tx.visitor.ip });
  if (!triesLeft(tx)) notifyOwner(tx, 'failed_tries');
  return 'no_match';
}

/**
 * A proof or a match shows who is there now, not who typed before. So a sign-in's misses are learned only if all of them
 * came close: someone else often has one lucky try.
 */
export async function learnMisses(tx: AccountTransaction, signInAt: number, ownerTypedThem: boolean): Promise<void> {
  const misses = failedTries(tx).filter(({ at, isFromKnown }) => at === signInAt && isFromKnown);
  if (!ownerTypedThem && !misses.every(({ wasClose }) => wasClose)) return;
  for (const { text, device, sample } of misses) {
    await learnEntry(tx, { text, device, sample: unpackSample(sample) }, signInAt);
  }
}

async function giveBack(tx: AccountTransaction, isGivenBack: (failed: FailedTry) => boolean): Promise<void> {
  const all = failedTries(tx);
  const given = all.filter(isGivenBack);
  if (given.length === 0) return;
  tx.account.tries = Math.max(0, tx.account.tries - given.filter(({ isFromKnown }) => !isFromKnown).length);
  await writeList(
    tx,
    RECORD,
    all.filter((failed) => !given.includes(failed)),
  );
}

/** After a strong proof, or a match in a known browser. Tries that other browsers spent stay spent. */
export async function giveBackOwnTries(tx: AccountTransaction): Promise<void> {
  const browserId = currentBrowserId(tx);
  if (tx.browser) tx.browser.tries = 0;
  await giveBack(tx, (failed) => failed.browserId === browserId);
}

/** For the owner's "that was me": the tries that new browsers spent in these sign-ins, or in any. */
export async function giveBackNewBrowsersTries(tx: AccountTransaction, signIns?: number[]): Promise<void> {
  await giveBack(tx, ({ at, isFromKnown }) => !isFromKnown && (!signIns || signIns.includes(at)));
  if (!signIns) tx.account.tries = 0;
}

export async function giveBackAllTries(tx: AccountTransaction): Promise<void> {
  tx.account.tries = 0;
  if (tx.browser) tx.browser.tries = 0;
  await updateBrowsers(tx.db, tx.account.id, { tries: 0 });
  await writeList(tx, RECORD, []);
}

/** A match in a new browser teaches nothing and gives nothing back: it may be the one false accept. */
export async function settleMatch(tx: AccountTransaction, { at, device }: Attempt, entry: CheckedEntry): Promise<void> {
  const sample = entry.sample!;
  const isLearned = await learnEntry(tx, { text: entry.of, device, sample, typed: entry.text }, at);
  if (!isLearned) await keepAgainstReplay(tx, sample);
  if (!tx.browser) return;
  await learnMisses(tx, at, false);
  await giveBackOwnTries(tx);
}
