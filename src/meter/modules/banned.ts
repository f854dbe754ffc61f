import { listReadings } from '../patterns/disguises.js';
import { findKnownWords, type KnownWords } from '../patterns/known-words.js';
import { Lattice } from '../patterns/lattice.js';
import { classOf, findRunEnd, removeSpecials, SPECIAL } from '../text.js';

const lattice = new Lattice();

function hasBannedAt(text: string, banned: KnownWords, mayStart: (start: number) => boolean): boolean {
  lattice.clear(text.length);
  for (const reading of listReadings(text)) findKnownWords(lattice, banned, reading);
  return lattice.hasStart(mayStart);
}

/** Whether a folded password holds a banned word, even disguised or spelt out with separators. */
export function holdsBannedWord(folded: string, banned: KnownWords): boolean {
  if (hasBannedAt(folded, banned, () => true)) return true;
  // Across separators a match must begin where a word begins: `acme` is in "ac-me", but not in "lilac meadow".
  // The second pass keeps the specials that may stand for letters.
  return [false, true].some((keepsLookAlikes) => {
    const starts = new Set<number>();
    let text = '';
    for (let start = 0, end = 0; start < folded.length; start = end) {
      end = findRunEnd(folded, start);
      starts.add(text.length);
      const run = folded.slice(start, end);
      const isSpecial = classOf(folded.charCodeAt(start)) === SPECIAL;
      text += isSpecial && keepsLookAlikes ? run.replace(/[^@$!|€]/g, '') : removeSpecials(run);
    }
    return text !== folded && hasBannedAt(text, banned, (start) => starts.has(start));
  });
}
