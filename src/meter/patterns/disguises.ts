import { classOf, LETTER, reverse } from '../text.js';

/** Another reading of a folded text, character for character. */
export interface Reading {
  readonly text: string;
  readonly reversed: boolean;
  /** How many characters before each position differ from what was typed. Absent when none do. */
  readonly changes: readonly number[] | undefined;
}

function pairUp(from: string, to: string): Map<number, number> {
  return new Map([...from].map((character, i) => [character.charCodeAt(0), to.charCodeAt(i)]));
}

const LEET = ['4@83€69#!10$5§7+2(<|¡£', 'aabeegghiiosssttzcclil'] as const;
/** Cyrillic and Greek letters that pass for Latin ones. */
const TWINS = ['авекмнорстухіјѕαβεικνορτυχ', 'abekmhopctyxijsabeikvoptux'] as const;
const LOOK_ALIKES = pairUp(LEET[0] + TWINS[0], LEET[1] + TWINS[1]);
/** The same, with the signs that stand for two letters read the other way. */
const OTHER_LOOK_ALIKES = new Map([...LOOK_ALIKES, ...pairUp('1!|6', 'llib')]);
/** What the keys of a Russian keyboard give on an English one. */
const OTHER_LAYOUT = pairUp('цукенгшщзфывапролдячсмть', 'wertyuiopasdfghjklzxcvnm').set('и'.charCodeAt(0), 0x62);

function substitute(folded: string, letters: Map<number, number>): Reading | undefined {
  const codes: number[] = [];
  const changes = [0];
  for (let i = 0; i < folded.length; i++) {
    const letter = letters.get(folded.charCodeAt(i));
    codes.push(letter ?? folded.charCodeAt(i));
    changes.push(changes[i]! + (letter ? 1 : 0));
  }
  return changes.at(-1) ? { text: String.fromCharCode(...codes), reversed: false, changes } : undefined;
}

/** The text as typed, backwards, and with look-alikes turned into letters. */
export function listReadings(folded: string): Reading[] {
  const readings: Reading[] = [{ text: folded, reversed: false, changes: undefined }];
  let hasLetter = false;
  for (let i = 0; i < folded.length && !hasLetter; i++) hasLetter = classOf(folded.charCodeAt(i)) === LETTER;
  if (!hasLetter) return readings;
  const others = [
    { text: reverse(folded), reversed: true, changes: undefined },
    substitute(folded, LOOK_ALIKES),
    /[1!|6]/.test(folded) && substitute(folded, OTHER_LOOK_ALIKES),
    /[а-я]/.test(folded) && substitute(folded, OTHER_LAYOUT),
  ];
  for (const reading of others) if (reading) readings.push(reading);
  return readings;
}

/** What a disguise adds to the cost of a word found in a reading: Infinity where it is no word of this reading's. */
export function priceDisguise({ reversed, changes }: Reading, start: number, end: number): number {
  const length = end - start;
  if (reversed) return length < 4 ? Infinity : 1.8;
  if (!changes) return 0;
  const changed = changes[end]! - changes[start]!;
  if (changed === 0 || length < 3) return Infinity;
  return 0.8 + 0.3 * Math.min(changed, 3) + (changed === length ? 1.5 : 0);
}
