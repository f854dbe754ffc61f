import type { AccountTransaction } from '../../accounts/transaction.js';
import type { Device } from '../../rhythm/index.js';
import { eraseScores } from '../../store/attempts.js';
import { removeCredentials } from '../credentials.js';
import type { Credential, Enrolment, Factor, Text } from '../factor.js';
import { groupName } from './cohort.js';
import { rhythmEnrolment } from './enrolment.js';
import { dropUnlearned } from './learning.js';
import { dropGathered } from './monitor.js';
import { listTemplates, readTemplate, templateName } from './templates.js';
import { giveBackAllTries } from './tries.js';

/** An account has one template of a text for each kind of device, whose name is the template's id. */
function rhythmFactor<Name extends Text>(name: Name): Factor<Name> & { enrolment: Enrolment } {
  return {
    name,
    list: (tx) =>
      listTemplates(tx)
        .filter(({ text }) => text === name)
        .map(({ device, updatedAt }) => ({ id: device, device, updatedAt })),
    remove(tx, id) {
      const device = id as Device;
      const lentEntries = name === 'phrase' ? [groupName('cohort', device), groupName('probes', device)] : [];
      return tx.secrets.remove([templateName(name, device), ...lentEntries]);
    },
    enrolment: rhythmEnrolment(name),
  };
}

/** How the owner types their password. */
export const passwordRhythm = rhythmFactor('password');
/** How the owner types the site's phrase, for people whose password is filled in. */
export const phraseRhythm = rhythmFactor('phrase');

/** Removes the password's templates, and the entries that were kept beside them. */
export async function dropPasswordRhythm(tx: AccountTransaction): Promise<void> {
  await removeCredentials(tx, passwordRhythm);
  await dropGathered(tx);
  await dropUnlearned(tx);
}

/** Removes each template that holds no entry from before a time: there is nothing of the owner's to go back to. */
export async function dropTemplatesLearnedSince(tx: AccountTransaction, since: number): Promise<void> {
  for (const factor of [passwordRhythm, phraseRhythm]) {
    const isReplaced = ({ device }: Credential): boolean =>
      readTemplate(tx, factor.name, device!)?.template.entries.every(({ tag }) => tag >= since) === true;
    await removeCredentials(tx, factor, factor.list(tx).filter(isReplaced));
  }
}

/** Removes every template and every kept entry, those of failed tries too. */
export async function dropRhythm(tx: AccountTransaction): Promise<void> {
  await dropPasswordRhythm(tx);
  await removeCredentials(tx, phraseRhythm);
  await giveBackAllTries(tx);
}

/** For an owner who withdraws consent: nothing that was measured of their typing is left. */
export async function eraseRhythm(tx: AccountTransaction): Promise<void> {
  await dropRhythm(tx);
  await eraseScores(tx.db, tx.account.id);
  tx.account.consentedAt = null;
}
