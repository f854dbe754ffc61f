import { guessPassword } from '../accounts/password-check.js';
import type { Services } from '../accounts/services.js';
import { enforceLimit } from '../accounts/throttles.js';
import type { Visitor } from '../accounts/visitor.js';
import type { CheckedEntry, Entry } from '../factors/factor.js';
import { wrongText } from '../factors/rhythm/enrolment.js';
import { isMistypedPhrase } from '../factors/rhythm/phrase.js';
import { findAccount } from '../store/accounts.js';
import { type FoundPending, stepExpired } from './pending.js';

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
  await enforceLimit(services, {
    limit: 'entriesPerAccount',
    subject: `${pending.stage}\n${accountId}\n${visitor.ip}`,
    accountId,
  });
  if (text.normalize('NFC') === services.phrase) return { ...entry, of: 'phrase' };
  if (!pending.passwordHash || isMistypedPhrase(text, services.phrase)) throw wrongText();

  const account = await findAccount(services.store.reader, accountId);
  if (!account) throw stepExpired();
  if (!(await guessPassword(services, account, pending.passwordHash, text, visitor))) throw wrongText();
  return { ...entry, of: 'password' };
}
