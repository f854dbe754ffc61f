import { listReadings } from '../patterns/disguises.js';
import { Lattice } from '../patterns/lattice.js';
import { findOwnWords, type OwnWords } from '../patterns/own-words.js';
import { classOf, findRunEnd, SPECIAL, squash } from '../text.js';

const lattice = new Lattice();

function hasBannedAt(text: string, banned: OwnWords, mayStart: (start: number) => boolean): boolean {
  lattice.clear(text.length);
  for (const reading of listReadings(text)) findOwnWords(lattice, banned, reading);
  return lattice.hasStart(mayStart);
}

/** Whether a folded password holds a banned word, even disguised or spelt out with separators. */
export function holdsBannedWord(folded: string, banned: OwnWords): boolean {
  if (banned.costs.size === 0) return false;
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
      text += isSpecial && keepsLookAlikes ? run.replace(/[^@$!|€]/g, '') : squash(run);
    }
    return text !== folded && hasBannedAt(text, banned, (start) => starts.has(start));
  });
}
