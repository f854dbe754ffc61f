import { guessPassword } from '../../accounts/passwords/check.js';
import type { Services } from '../../accounts/services.js';
import { enforceLimit, type Throttle } from '../../accounts/throttles.js';
import type { Visitor } from '../../accounts/visitor.js';
import type { CheckedEntry, Entry } from '../../factors/factor.js';
import { wrongText } from '../../factors/rhythm/enrolment.js';
import { resemblesPhrase } from '../../factors/rhythm/phrase.js';
import type { FoundPending } from '../steps/pending.js';

/**
 * Finds which of the two texts was typed at a step, and refuses any other. The password is checked by its slow hash,
 * since nothing faster is ever stored, and a wrong one counts as it would at sign-in.
 */
export async function checkEntry(
  services: Services,
  visitor: Visitor,
  { row, pending }: FoundPending,
  entry: Entry,
): Promise<CheckedEntry> {
  const { accountId } = row;
  const { text } = entry;
  const subject = `${pending.stage}\n${accountId}\n${visitor.ip}`;
  const entries: Throttle = { limit: 'entriesPerAccount', subject, accountId };
  if (pending.passwordHash && !resemblesPhrase(text, services.phrase)) {
    const guess = { target: { accountId }, hash: pending.passwordHash, password: text, alsoCount: entries };
    if (await guessPassword(services, visitor, guess)) return { ...entry, of: 'password' };
    throw wrongText();
  }
  await enforceLimit(services, entries);
  if (text.normalize('NFC') !== services.phrase) throw wrongText();
  return { ...entry, of: 'phrase' };
}
