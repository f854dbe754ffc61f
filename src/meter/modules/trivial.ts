import type { Model, Parameters } from '../model/model.js';
import { extendA } from '../model/table.js';

/** Whether a password of this many code points is too short for the classes that it draws on. */
export function fallsToBruteForce(password: string, length: number, { safeLengths }: Parameters): boolean {
  let digit = 0;
  let lower = 0;
  let upper = 0;
  let other = 0;
  for (let i = 0; i < password.length; i++) {
    const code = password.charCodeAt(i);
    if (code >= 0x30 && code <= 0x39) digit = 1;
    else if (code >= 0x61 && code <= 0x7a) lower = 1;
    else if (code >= 0x41 && code <= 0x5a) upper = 1;
    else other = 1;
  }
  const classes = digit + lower + upper + other;
  return length < safeLengths[classes === digit ? 0 : Math.min(classes, 3)]!;
}

function isWithinOneEdit(a: string, b: string): boolean {
  const shorter = Math.min(a.length, b.length);
  let same = 0;
  while (same < shorter && a.charCodeAt(same) === b.charCodeAt(same)) same++;
  for (let back = 1; same < shorter && a.charCodeAt(a.length - back) === b.charCodeAt(b.length - back); back++) same++;
  return Math.max(a.length, b.length) - same <= 1;
}

/** The characters of a text, as a set of 30 bits. */
function findAlphabet(text: string): number {
  let bits = 0;
  for (let i = 0; i < text.length; i++) bits |= 1 << (text.charCodeAt(i) % 30);
  return bits;
}

/** Gives a test for folded text that is on a model's blocklists, or one edit from an entry. */
export function createBlocklist(model: Model): (folded: string) => boolean {
  // One edit spares the first or the last few characters of an entry, so those are the index, with the length.
  const findKey = (text: string, length: number, isTail: boolean): number => {
    const width = Math.min(4, (length - 1) >> 1);
    let key = 2 * length + (isTail ? 1 : 0);
    for (let i = 0; i < width; i++) key = extendA(key, text.charCodeAt(isTail ? text.length - 1 - i : i));
    return key >> 2;
  };
  const entries = model.flatMap((layer) => layer.blocklist);
  const alphabets = Int32Array.from(entries, findAlphabet);
  const index = new Map<number, number[]>();
  entries.forEach((entry, number) => {
    for (let length = entry.length - 1; length <= entry.length + 1; length++) {
      for (const key of [findKey(entry, length, false), findKey(entry, length, true)]) {
        if (!index.get(key)?.push(number)) index.set(key, [number]);
      }
    }
  });
  const isNear = (folded: string, isTail: boolean): boolean => {
    const numbers = index.get(findKey(folded, folded.length, isTail));
    if (!numbers) return false;
    const alphabet = findAlphabet(folded);
    for (const number of numbers) {
      // One edit brings in at most one new character, which rules out most entries unread.
      const added = alphabet & ~alphabets[number]!;
      if ((added & (added - 1)) === 0 && isWithinOneEdit(entries[number]!, folded)) return true;
    }
    return false;
  };
  return (folded) => isNear(folded, false) || isNear(folded, true);
}
