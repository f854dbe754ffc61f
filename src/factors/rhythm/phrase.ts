import { randomInt } from 'node:crypto';
import { KeygaitError } from '../../errors.js';
import { countSecrets } from '../../store/secrets.js';
import { readSetting, settle, writeSetting } from '../../store/settings.js';
import type { Db } from '../../store/tables.js';
import { DEVICES, templateName } from './templates.js';

/** One word from each list makes a phrase of about 30 characters. There are over a million. */
const WORD_LISTS = [
  'the one our that',
  'old tall small brown green quiet young brave calm kind proud warm wild plain quick tired shy grey thin fair',
  'horse farmer sailor child baker goat fox pilot nurse tiger mouse duck poet crow king lion bear swan guest clerk',
  'waits rests sings stands walks plays reads works hides sits turns stops dines swims paints dances',
  'near by behind past',
  'a',
  'lake barn tower bridge garden market river field castle forest wall gate farm hotel road cabin',
].map((list) => list.split(' '));

/** Each site has its own, so that recordings made on one cannot be replayed on another. */
const makePhrase = (): string => WORD_LISTS.map((words) => words[randomInt(words.length)]).join(' ');

/** Gives the site's phrase. It is stored, since a template of one phrase is useless for another. */
export async function settlePhrase(db: Db, wanted: string | undefined): Promise<string> {
  const stored = (await readSetting(db, 'phrase')) ?? (await settle(db, 'phrase', wanted ?? makePhrase()));
  if (wanted === undefined || wanted === stored) return stored;
  for (const device of DEVICES) {
    if (await countSecrets(db, templateName('phrase', device), 1)) {
      throw new KeygaitError('invalid_option', `rhythm.phrase: users have enrolled "${stored}". Set it back to that.`);
    }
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
