import { browserKind } from '../../accounts/sessions/browsers.js';
import { accountStrictness } from '../../accounts/strictness.js';
import { type AccountTransaction, readRecord, writeList } from '../../accounts/transaction.js';
import { type Device, enrol, entryProblem, isSteady, type Sample, verifyTries } from '../../rhythm/index.js';
import type { Attempt } from '../../store/tables.js';
import { learnEntry } from './learning.js';
import { type PackedSample, packSample, unpackSample } from './packing.js';
import { storedScore } from './stored-score.js';
import { DEVICES, isTimed, readTemplate, templateName, writeTemplate } from './templates.js';

/** More than an enrolment asks for, since ordinary sign-ins cost the owner nothing. */
const SIGN_INS_FOR_A_TEMPLATE = 8;

interface Gathered {
  at: number;
  sample: PackedSample;
}

const recordName = (device: Device): string => `gathered:${device}`;
const gathered = (tx: AccountTransaction, device: Device): Gathered[] => readRecord(tx, recordName(device)) ?? [];

/** Notes on the attempt what enforcing would have decided of its first try. */
export async function scoreMonitored(
  tx: AccountTransaction,
  attempt: Attempt,
  sample: Sample,
  text: string,
): Promise<void> {
  const template = readTemplate(tx, 'password', attempt.device)?.template;
  if (template?.length !== sample.hold.length) return;
  const strictness = accountStrictness(tx);
  const tries = [{ template, sample, text }];
  const options = { strictness, browser: browserKind(tx) };
  const verdict = verifyTries(tries, options);
  Object.assign(attempt, {
    text: 'password',
    tries: 1,
    score: storedScore('password', tries, options, verdict),
    strictness,
    matched: verdict.accepted ? 1 : 0,
  });
}

/** Once a monitored sign-in is complete: learns from a match, or keeps the entry toward a first template. */
export async function learnMonitored(
  tx: AccountTransaction,
  attempt: Attempt,
  sample: Sample,
  text?: string,
): Promise<void> {
  const { at, device } = attempt;
  if (attempt.matched) return void (await learnEntry(tx, { text: 'password', device, sample, typed: text }, at));
  if (tx.secrets.updatedAt(templateName('password', device)) || !isTimed(tx.services.settings, device)) return;

  const kept = gathered(tx, device)
    .filter((entry) => unpackSample(entry.sample).hold.length === sample.hold.length)
    .slice(1 - SIGN_INS_FOR_A_TEMPLATE);
  const earlier = kept.map((entry) => unpackSample(entry.sample));
  if (entryProblem(sample, earlier, { device })) return;
  const samples = [...earlier, sample];
  if (samples.length < SIGN_INS_FOR_A_TEMPLATE || !isSteady(samples, { device, text })) {
    return writeList(tx, recordName(device), [...kept, { at, sample: packSample(sample) }]);
  }
  await writeTemplate(tx, 'password', { template: await enrol(samples, { device, text }), cohort: 0 });
  await writeList(tx, recordName(device), []);
  tx.account.enrolled = 1;
  tx.emit('factorAdded', { factor: 'password', device });
}

/** Drops the entries that were gathered from a time on, or all of them. */
export async function dropGathered(tx: AccountTransaction, since = 0): Promise<void> {
  for (const device of DEVICES) {
    const kept = since ? gathered(tx, device).filter(({ at }) => at < since) : [];
    await writeList(tx, recordName(device), kept);
  }
}
