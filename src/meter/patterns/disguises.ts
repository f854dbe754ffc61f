import { listCodes } from '../text.js';

/** Another reading of a folded text, character for character. */
export interface Reading {
  readonly codes: readonly number[];
  readonly reversed: boolean;
  /** How many characters before each position differ from what was typed. Absent when none do. */
  readonly changes: readonly number[] | undefined;
}

/** Letters by the code of the character that stands for them. Later pairs win. */
function pairUp(...pairs: (readonly [signs: string, letters: string])[]): Uint16Array {
  const table = new Uint16Array(0x2100);
  for (const [signs, letters] of pairs) {
    for (let i = 0; i < signs.length; i++) table[signs.charCodeAt(i)] = letters.charCodeAt(i);
  }
  return table;
}

const LEET = ['4@83€69#!10$5§7+2(<|¡£', 'aabeegghiiosssttzcclil'] as const;
/** Cyrillic and Greek letters that pass for Latin ones. */
const HOMOGLYPHS = ['авекмнорстухіјѕαβεικνορτυχ', 'abekmhopctyxijsabeikvoptux'] as const;
const LOOK_ALIKES = pairUp(LEET, HOMOGLYPHS);
/** The same, with the signs that stand for two letters read the other way. */
const OTHER_LOOK_ALIKES = pairUp(LEET, HOMOGLYPHS, ['1!|6', 'llib']);
/** What the keys of a Russian keyboard give on an English one. */
const OTHER_LAYOUT = pairUp(['цукенгшщзфывапролдячсмить', 'wertyuiopasdfghjklzxcvbnm']);

/** A number or sign that only follows the letters is a suffix, and no disguise, unless it is a favourite one. */
const MAY_LOOK_ALIKE = /[^a-z][a-z]|[a-z][0345$@]|[^ -~]/;
const MAY_LOOK_OTHERWISE = /[1!|6][^a-z]?[a-z]|[a-z]11/;

function substitute(typed: readonly number[], letters: Uint16Array): Reading | undefined {
  const codes = typed.slice();
  const changes = [0];
  let changed = 0;
  for (let i = 0; i < typed.length; i++) {
    const letter = typed[i]! < letters.length ? letters[typed[i]!]! : 0;
    if (letter !== 0) {
      codes[i] = letter;
      changed++;
    }
    changes.push(changed);
  }
  return changed > 0 ? { codes, reversed: false, changes } : undefined;
}

function reverse(codes: readonly number[]): number[] {
  const reversed: number[] = [];
  for (let i = codes.length - 1; i >= 0; i--) reversed.push(codes[i]!);
  return reversed;
}

export function readAsTyped(folded: string): Reading {
  return { codes: listCodes(folded), reversed: false, changes: undefined };
}

export function readBackwards({ codes }: Reading): Reading {
  return { codes: reverse(codes), reversed: true, changes: undefined };
}

const NO_READINGS: readonly Reading[] = [];

/** The readings with look-alikes turned into letters. */
export function readLookAlikes(folded: string, { codes }: Reading): readonly Reading[] {
  if (!MAY_LOOK_ALIKE.test(folded)) return NO_READINGS;
  const others = [
    substitute(codes, LOOK_ALIKES),
    MAY_LOOK_OTHERWISE.test(folded) ? substitute(codes, OTHER_LOOK_ALIKES) : undefined,
    /[а-я]/.test(folded) ? substitute(codes, OTHER_LAYOUT) : undefined,
  ];
  return others.filter((reading) => reading !== undefined);
}

export function listReadings(folded: string): Reading[] {
  const typed = readAsTyped(folded);
  return [typed, readBackwards(typed), ...readLookAlikes(folded, typed)];
}

/** The least length of a word that counts in a reading. Shorter ones turn up in any text by chance. */
export function findLeastLength({ reversed, changes }: Reading): number {
  return reversed ? 4 : changes ? 3 : 1;
}

/** What a disguise adds to the cost of a word found in a reading: Infinity where it is no word of this reading's. */
export function priceDisguise(reading: Reading, start: number, end: number): number {
  if (end - start < findLeastLength(reading)) return Infinity;
  if (!reading.changes) return reading.reversed ? 1.8 : 0;
  const changed = reading.changes[end]! - reading.changes[start]!;
  if (changed === 0) return Infinity;
  return 0.7 + 0.2 * Math.min(changed, 3) + (changed === end - start ? 1.5 : 0);
}
