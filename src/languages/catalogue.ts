import { readdirSync, readFileSync } from 'node:fs';
import { REASONS } from '../meter/index.js';
import { packageFile } from '../package-file.js';
import type { ShippedLanguage } from './tags.js';

/** Plain text by key, with `{placeholders}`. */
export type Messages = Record<string, string>;

function readMessages(file: string): Messages {
  const { $comment, ...messages } = JSON.parse(readFileSync(packageFile(`config/${file}`), 'utf8'));
  return messages;
}

/** The meter keeps its own English, since `keygait/meter` is also used alone. */
function readEnglish(): Messages {
  const files = readdirSync(packageFile('config')).filter((name) => name.startsWith('messages'));
  const reasons = Object.entries(REASONS).map(([code, { message, advice }]) => ({
    [`reason.${code}.message`]: message,
    [`reason.${code}.advice`]: advice,
  }));
  return Object.assign({}, ...files.map(readMessages), ...reasons);
}

const catalogues = new Map<ShippedLanguage, Messages>();

/** The messages that keygait ships in a language. Each language is read when it is first needed. */
export function catalogueOf(language: ShippedLanguage): Messages {
  return catalogues.getOrInsertComputed(language, () =>
    language === 'en' ? readEnglish() : readMessages(`languages/${language}.json`),
  );
}
