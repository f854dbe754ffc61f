import { type AccountTransaction, readRecord, writeList } from '../../accounts/transaction.js';
import {
  type Device,
  entryProblem,
  forgetSince,
  learn,
  MAX_COHORT,
  MIN_COHORT,
  refresh,
  type Sample,
} from '../../rhythm/index.js';
import { DAY_MS, isRecent } from '../../time.js';
import type { Text } from '../factor.js';
import { cohortFor, groupSize } from './cohort.js';
import { type PackedSample, packSample, unpackSample } from './packing.js';
import { listTemplates, readTemplate, type StoredTemplate, writeTemplate } from './templates.js';

/** So few that no run of sign-ins in one day replaces a template. */
const MAX_LEARNED_A_DAY = 4;
/** A phrase template is evolved again each time the cohort has grown by this factor. */
const COHORT_GROWTH = 1.5;

/** A template refuses a replay of what it has learned. Entries that got in and were not learned are kept here. */
const UNLEARNED = 'unlearned';
const MAX_UNLEARNED = 6;

/** A sample, with the template that it belongs to. `typed` is its text, where that is still in hand. */
export interface Lesson {
  text: Text;
  device: Device;
  sample: Sample;
  typed?: string | undefined;
}

async function keepUpWithCohort(tx: AccountTransaction, stored: StoredTemplate): Promise<StoredTemplate> {
  const { store, phrase } = tx.services;
  const { device } = stored.template;
  const due = Math.max(MIN_COHORT, stored.cohort * COHORT_GROWTH) + 1;
  if (due > MAX_COHORT || (await groupSize(tx.db, 'cohort', device)) < due) return stored;
  const cohort = await cohortFor(store, tx.db, tx.account.id, device);
  if (cohort.length === 0) return stored;
  return { template: await refresh(stored.template, { cohort, text: phrase }), cohort: cohort.length };
}

/**
 * Teaches a template one entry of the sign-in at `signInAt`, and gives whether it did. Only a known browser teaches,
 * and only a few entries a day.
 */
export async function learnEntry(tx: AccountTransaction, lesson: Lesson, signInAt: number): Promise<boolean> {
  const { account } = tx;
  const { text, device, sample } = lesson;
  const learnedToday = isRecent(account.learningSince, DAY_MS, tx.now) ? account.learnedEntries : 0;
  const stored = tx.browser && learnedToday < MAX_LEARNED_A_DAY ? readTemplate(tx, text, device) : undefined;
  if (stored?.template.length !== sample.hold.length) return false;

  const typed = text === 'phrase' ? tx.services.phrase : lesson.typed;
  const taught = { ...stored, template: await learn(stored.template, [sample], { tag: signInAt, text: typed }) };
  await writeTemplate(tx, text, text === 'phrase' ? await keepUpWithCohort(tx, taught) : taught);
  if (!learnedToday) account.learningSince = tx.now;
  account.learnedEntries = learnedToday + 1;
  return true;
}

/** Takes all that was learned from a time on out of every template. */
export async function unlearnSince(tx: AccountTransaction, since: number): Promise<void> {
  for (const { text, device } of listTemplates(tx)) {
    const stored = readTemplate(tx, text, device);
    if (stored) await writeTemplate(tx, text, { ...stored, template: await forgetSince(stored.template, since) });
  }
}

const unlearnedSamples = (tx: AccountTransaction): PackedSample[] => readRecord(tx, UNLEARNED) ?? [];

export const keepAgainstReplay = (tx: AccountTransaction, sample: Sample): Promise<void> =>
  writeList(tx, UNLEARNED, [...unlearnedSamples(tx), packSample(sample)].slice(-MAX_UNLEARNED));

export const dropUnlearned = (tx: AccountTransaction): Promise<void> => writeList(tx, UNLEARNED, []);

export function isReplayOfUnlearned(tx: AccountTransaction, sample: Sample): boolean {
  const earlier = unlearnedSamples(tx)
    .map(unpackSample)
    .filter(({ hold }) => hold.length === sample.hold.length);
  // As a touch entry, so that a copy with its holds left out is compared too.
  return earlier.length > 0 && entryProblem(sample, earlier, { device: 'touch' }) === 'duplicate';
}
