import type { Settings } from '../../accounts/services.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { KeygaitError } from '../../errors.js';
import type { Text } from '../../flow/steps.js';
import {
  type Device,
  decodeTemplate,
  encodeTemplate,
  learn,
  refresh,
  type Sample,
  type Strictness,
  type Template,
} from '../../rhythm/index.js';
import { readSetting } from '../../store/settings.js';
import { cohortFor, GROUP_SIZE, groupName, groupSize, MIN_COHORT } from './cohort.js';

export const DEVICES: readonly Device[] = ['keyboard', 'touch'];
export const TEXTS: readonly Text[] = ['password', 'phrase'];
export const ENTRIES_TO_ENROL: Record<Text, number> = { password: 8, phrase: 5 };

/** A phrase template is evolved again each time the cohort has grown by this factor. */
const COHORT_GROWTH = 1.5;

export interface StoredTemplate {
  template: Template;
  /** How many other people it was evolved against. */
  cohort: number;
}

export const templateName = (text: Text, device: Device): string => `template:${text}:${device}`;

export const isTimed = (settings: Settings, device: Device): boolean => device === 'keyboard' || settings.rhythm.touch;

export const toBytes = ({ template, cohort }: StoredTemplate): Buffer =>
  Buffer.concat([Buffer.of(cohort), encodeTemplate(template)]);

export const fromBytes = (bytes: Uint8Array): StoredTemplate => ({
  cohort: bytes[0]!,
  template: decodeTemplate(bytes.subarray(1)),
});

/** The templates that are stored, whether or not they open. */
export function listTemplates({ secrets }: AccountTransaction): { text: Text; device: Device; updatedAt: number }[] {
  return TEXTS.flatMap((text) =>
    DEVICES.flatMap((device) => {
      const updatedAt = secrets.updatedAt(templateName(text, device));
      return updatedAt === undefined ? [] : [{ text, device, updatedAt }];
    }),
  );
}

/** A sign-in reads its template to judge and again to learn, and decoding fits the whole profile. */
const decoded = new WeakMap<Buffer, StoredTemplate>();

/** A damaged template is reported and left as it is. It matches nobody, so its owner signs in by code. */
export function readTemplate(work: AccountTransaction, text: Text, device: Device): StoredTemplate | undefined {
  if (!isTimed(work.services.settings, device)) return undefined;
  try {
    const bytes = work.secrets.read(templateName(text, device));
    if (bytes && !decoded.has(bytes)) decoded.set(bytes, fromBytes(bytes));
    return bytes && decoded.get(bytes);
  } catch (cause) {
    const message = `The ${text} template (${device}) of account ${work.account.id} does not open.`;
    work.after(() => work.services.emit('error', new KeygaitError('damaged_template', message, { cause })));
    return undefined;
  }
}

export function writeTemplate(work: AccountTransaction, text: Text, stored: StoredTemplate): Promise<void> {
  return work.secrets.write(templateName(text, stored.template.device), toBytes(stored), work.now);
}

/** Entries lent to the cohort go with the phrase template. */
export async function removeTemplates(
  work: AccountTransaction,
  texts: readonly Text[],
  devices = DEVICES,
): Promise<void> {
  for (const { text, device } of listTemplates(work)) {
    if (!texts.includes(text) || !devices.includes(device)) continue;
    const lent = text === 'phrase' ? [groupName('cohort', device), groupName('probes', device)] : [];
    await work.secrets.remove([templateName(text, device), ...lent]);
    work.emit('factorRemoved', { factor: text, device });
  }
}

async function keepUpWithCohort(work: AccountTransaction, stored: StoredTemplate): Promise<StoredTemplate> {
  const { device } = stored.template;
  const due = Math.max(MIN_COHORT, stored.cohort * COHORT_GROWTH) + 1;
  if (due > GROUP_SIZE || (await groupSize(work.db, 'cohort', device)) < due) return stored;
  const cohort = await cohortFor(work.services.store, work.db, work.account.id, device);
  return cohort.length ? { template: await refresh(stored.template, { cohort }), cohort: cohort.length } : stored;
}

/** `tag` is the time of the sign-in, by which its entries can be taken out again. */
export async function teach(
  work: AccountTransaction,
  text: Text,
  device: Device,
  samples: Sample[],
  tag: number,
): Promise<void> {
  const stored = samples.length ? readTemplate(work, text, device) : undefined;
  if (!stored) return;
  const fitting = samples.filter(({ hold }) => hold.length === stored.template.length);
  const taught = { ...stored, template: await learn(stored.template, fitting, { tag }) };
  await writeTemplate(work, text, text === 'phrase' ? await keepUpWithCohort(work, taught) : taught);
}

/** The account's own threshold, else the one set in the console, else the option. */
export async function strictnessFor({ account, services, db }: AccountTransaction): Promise<Strictness> {
  const threshold = account.threshold ?? (await readSetting(db, 'threshold'));
  return threshold === undefined ? services.settings.rhythm.strictness : Number(threshold);
}
