// Reads the registry packages and the model-written lists that the shipped meter learns from.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fold, removeSpecials } from '../../src/meter/text.js';

export const require: NodeJS.Require = createRequire(import.meta.url);

const LISTS = new URL('lists/', import.meta.url);

/** By path, since some packages' `exports` hide their data. */
export function locate(name: string, file: string): URL {
  return new URL(`../../node_modules/${name}/${file}`, import.meta.url);
}

export function splitLines(bytes: Buffer): string[] {
  return bytes
    .toString('utf8')
    .split(/\r?\n/)
    .filter((line) => line !== '' && !line.includes('\ufffd'));
}

export function readLines(name: string, file: string): string[] {
  return splitLines(readFileSync(locate(name, file)));
}

function readList(file: string): string[] {
  return splitLines(readFileSync(new URL(file, LISTS))).filter((line) => !line.startsWith('#'));
}

/** The entries of the lists whose names begin with `prefix`. A line holds several, with ` | ` between them. */
export function readWrittenLists(prefix: string): string[] {
  return readdirSync(LISTS)
    .filter((file) => file.startsWith(prefix))
    .sort()
    .flatMap(readList)
    .flatMap((line) => line.split(' | '));
}

/** The words of one list in `lists/words`, the commonest first. */
export function readWrittenWords(name: string): string[] {
  return readList(`words/${name}.txt`).flatMap((line) => line.split(' '));
}

/** The form in which words and phrases are stored. */
export function toKey(text: string): string {
  return removeSpecials(fold(text));
}
