import { randomInt } from 'node:crypto';
import { KeygaitError } from '../../errors.js';
import { type ShippedLanguage, shippedFor } from '../../languages/tags.js';
import { countSecrets } from '../../store/secrets.js';
import { readSetting, settle, writeSetting } from '../../store/settings.js';
import type { Db } from '../../store/tables.js';
import { phraseWords } from './phrase-words.js';
import { DEVICES, templateName } from './templates.js';

/** Each site has its own, so that recordings made on one cannot be replayed on another. */
export const makePhrase = (language: ShippedLanguage): string =>
  phraseWords(language)
    .map((words) => words[randomInt(words.length)])
    .join(' ');

function isMadeInEnglish(phrase: string): boolean {
  const words = phrase.split(' ');
  return phraseWords('en').every((choices, i) => choices.includes(words[i]!));
}

async function hasBeenEnrolled(db: Db): Promise<boolean> {
  for (const device of DEVICES) if (await countSecrets(db, templateName('phrase', device), 1)) return true;
  return false;
}

/** Gives the site's phrase. It is stored, since a template of one phrase is useless for another. */
export async function settlePhrase(db: Db, wanted: string | undefined, siteLanguage: string): Promise<string> {
  const language = shippedFor(siteLanguage) ?? 'en';
  const stored = (await readSetting(db, 'phrase')) ?? (await settle(db, 'phrase', wanted ?? makePhrase(language)));
  if (wanted === undefined) {
    // The command line knows nothing of the site's language, and may have been the first to start.
    if (language === 'en' || !isMadeInEnglish(stored) || (await hasBeenEnrolled(db))) return stored;
    await db.deleteFrom('keygait_settings').where('name', '=', 'phrase').where('value', '=', stored).execute();
    return settle(db, 'phrase', makePhrase(language));
  }
  if (wanted === stored) return stored;
  if (await hasBeenEnrolled(db)) {
    throw new KeygaitError('invalid_option', `rhythm.phrase: users have enrolled "${stored}". Set it back to that.`);
  }
  await writeSetting(db, 'phrase', wanted);
  return wanted;
}

/** Whether a text has half of the phrase's words, and so is the phrase or a slip in it, rather than a guess at the password. */
export function resemblesPhrase(typed: string, phrase: string): boolean {
  const words = phrase.toLowerCase().split(' ');
  const typedWords = typed.normalize('NFC').toLowerCase().split(' ');
  return 2 * words.filter((word) => typedWords.includes(word)).length >= words.length;
}
