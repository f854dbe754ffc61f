import { type AccountTransaction, readRecord, writeRecord } from '../../accounts/transaction.js';
import { type Device, enrol, entryProblem, type Sample, verify } from '../../rhythm/index.js';
import type { Attempt } from '../../store/tables.js';
import { type Packed, pack, unpack } from './packing.js';
import {
  DEVICES,
  ENTRIES_TO_ENROL,
  isTimed,
  readTemplate,
  strictnessFor,
  teach,
  templateName,
  writeTemplate,
} from './templates.js';

interface Gathered {
  at: number;
  sample: Packed;
}

const gatheredName = (device: Device): string => `gathered:${device}`;

/** Notes on the attempt what enforcing would have decided of its first try. */
export async function scoreQuietly(work: AccountTransaction, attempt: Attempt, sample: Sample): Promise<void> {
  const template = readTemplate(work, 'password', attempt.device)?.template;
  if (template?.length !== sample.hold.length) return;
  const { score, accepted } = verify(template, [sample], { strictness: await strictnessFor(work) });
  Object.assign(attempt, { text: 'password', tries: 1, score, matched: accepted ? 1 : 0 });
}

/** Once a monitored sign-in is complete: learns from a match, or keeps the entry toward a first template. */
export async function learnQuietly(
  work: AccountTransaction,
  { at, device, matched }: Attempt,
  sample: Sample,
): Promise<void> {
  if (matched) return teach(work, 'password', device, [sample], at);
  if (work.secrets.updatedAt(templateName('password', device)) || !isTimed(work.services.settings, device)) return;

  const kept = (readRecord<Gathered[]>(work, gatheredName(device)) ?? []).filter(
    (entry) => unpack(entry.sample).hold.length === sample.hold.length,
  );
  const earlier = kept.map((entry) => unpack(entry.sample));
  if (entryProblem(sample, earlier, { device })) return;
  if (kept.length + 1 < ENTRIES_TO_ENROL.password) {
    return writeRecord(work, gatheredName(device), [...kept, { at, sample: pack(sample) }]);
  }
  await writeTemplate(work, 'password', { template: await enrol([...earlier, sample], { device }), cohort: 0 });
  await work.secrets.remove([gatheredName(device)]);
  work.account.enrolled = 1;
  work.emit('factorAdded', { factor: 'password', device });
}

/** Drops the entry gathered at one sign-in, or all of them. */
export async function dropGathered(work: AccountTransaction, at?: number): Promise<void> {
  if (at === undefined) return work.secrets.remove(DEVICES.map(gatheredName));
  for (const name of DEVICES.map(gatheredName)) {
    const kept = readRecord<Gathered[]>(work, name)?.filter((entry) => entry.at !== at);
    if (kept) await writeRecord(work, name, kept);
  }
}
