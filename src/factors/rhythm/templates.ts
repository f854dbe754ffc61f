import type { Settings } from '../../accounts/settings.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { KeygaitError } from '../../errors.js';
import { type Device, decodeTemplate, encodeTemplate, type Template } from '../../rhythm/index.js';
import type { Text } from '../factor.js';

export const DEVICES: readonly Device[] = ['keyboard', 'touch'];
export const TEXTS: readonly Text[] = ['password', 'phrase'];

export interface StoredTemplate {
  template: Template;
  /** How many other people it was evolved against. */
  cohort: number;
}

export interface ListedTemplate {
  text: Text;
  device: Device;
  updatedAt: number;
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
export function listTemplates({ secrets }: AccountTransaction): ListedTemplate[] {
  return TEXTS.flatMap((text) =>
    DEVICES.flatMap((device) => {
      const updatedAt = secrets.updatedAt(templateName(text, device));
      return updatedAt === undefined ? [] : [{ text, device, updatedAt }];
    }),
  );
}

/** A sign-in reads its template to check a try and again to learn it, and decoding fits the whole profile. */
const decoded = new WeakMap<Buffer, StoredTemplate>();

/** A damaged template is reported and left as it is. It matches nobody, so its owner signs in by a strong proof. */
export function readTemplate(tx: AccountTransaction, text: Text, device: Device): StoredTemplate | undefined {
  if (!isTimed(tx.services.settings, device)) return undefined;
  try {
    const bytes = tx.secrets.read(templateName(text, device));
    if (bytes && !decoded.has(bytes)) decoded.set(bytes, fromBytes(bytes));
    return bytes && decoded.get(bytes);
  } catch (cause) {
    const message = `The ${text} template (${device}) of account ${tx.account.id} does not open.`;
    tx.afterCommit(() => tx.services.emit('error', new KeygaitError('damaged_template', message, { cause })));
    return undefined;
  }
}

export function writeTemplate(tx: AccountTransaction, text: Text, stored: StoredTemplate): Promise<void> {
  return tx.secrets.write(templateName(text, stored.template.device), toBytes(stored), tx.now);
}
