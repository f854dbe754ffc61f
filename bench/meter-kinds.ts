// How many weak passwords of each kind the default policy accepts. Usage: tsx bench/meter-kinds.ts
import { readdirSync, readFileSync } from 'node:fs';
import { convertHangulToQwerty } from 'es-hangul';
import { findZxcvbn } from '../src/evaluate/meter/estimators.js';
import { formatTable } from '../src/evaluate/meter/tables.js';
import { loadMeter } from '../src/meter/index.js';
import { cyrillicKeys } from '../tools/meter/spellings.js';

const capitalise = (text: string): string => text[0]!.toUpperCase() + text.slice(1);
const addDigits = (text: string): string[] => ['', '1', '123', '1990', '2026'].map((digits) => text + digits);
const addEndings = (word: string): string[] => [
  ...addDigits(word),
  ...['123!', '@1234', '2025!', '88'].map((ending) => capitalise(word) + ending),
];

const VARIATIONS: Record<string, (example: string) => string[]> = {
  'as is': (example) => [example],
  digits: addDigits,
  endings: addEndings,
  'Russian keys': (word) => cyrillicKeys(word).flatMap(addEndings),
  'Korean keys': (word) => addEndings(convertHangulToQwerty(word)),
  years: (name) => [`${name}2030`, `${name}1987`, `${capitalise(name)}2026!`],
  phrases: (phrase) => {
    const words = phrase.split(' ');
    return [phrase, `${capitalise(phrase)}!`, `${words.join('')}1`, words.map(capitalise).join('')];
  },
};

const meter = await loadMeter();
const peer = findZxcvbn()!;
const lists = new URL('../tools/meter/lists/', import.meta.url);
const written = readdirSync(lists, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.txt'))
  .map((file) => readFileSync(new URL(file, lists), 'utf8').replaceAll(' ', ''))
  .join();

function percentAccepted(passwords: string[], check: (password: string) => { acceptable: boolean }): string {
  const accepted = passwords.filter((password) => check(password).acceptable);
  return passwords.length === 0 ? '-' : `${Math.round((100 * accepted.length) / passwords.length)}%`;
}

const rows = readFileSync(new URL('meter-kinds.txt', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line !== '' && !line.startsWith('#'))
  .map((line) => {
    const [kind, variation, list] = line.split(' :: ');
    const vary = (examples: string[]): string[] =>
      examples.flatMap(VARIATIONS[variation!]!).filter((password) => [...password].length >= meter.policy.minLength);
    const examples = list!.split(' | ');
    const all = vary(examples);
    const unlisted = vary(examples.filter((example) => !written.includes(example.replaceAll(' ', ''))));
    const shares = [percentAccepted(all, meter.check), percentAccepted(unlisted, meter.check)];
    return [kind!, String(all.length), ...shares, percentAccepted(all, peer.estimate)];
  });
console.log(formatTable(['Kind', 'Passwords', 'keygait', 'keygait, unlisted only', 'zxcvbn-ts'], rows));
