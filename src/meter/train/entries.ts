import { refuseFile } from '../lists/lines.js';
import { type ListSource, readList } from '../lists/list.js';
import { fold } from '../text.js';
import type { Entry } from './layer.js';

const MAX_DISTINCT = 5_000_000;

/** The count to expect at a rank, from 1, in a list whose last entry has one account: Zipf's law. */
function estimateCount(rank: number, size: number): number {
  return (size / rank) ** 0.85;
}

/**
 * Reads a list into distinct folded passwords, most common first. A list with no counts and next to no repeated
 * lines is taken to be in that order already, unless its order is the alphabet's.
 */
export async function readEntries(source: ListSource): Promise<{ entries: Entry[]; notes: string[] }> {
  const counts = new Map<string, number>();
  const seen = { lines: 0, repeats: 0, descents: 0, counts: false, previous: '' };
  const notes = await readList(source, ({ password, count }) => {
    const folded = fold(password);
    if (folded === '') return;
    const before = counts.get(folded);
    counts.set(folded, (before ?? 0) + (count ?? 1));
    if (counts.size > MAX_DISTINCT) {
      refuseFile(source, `it has over ${MAX_DISTINCT} distinct passwords. Train on that many of the most common.`);
    }
    seen.lines++;
    seen.counts ||= count !== undefined;
    if (before !== undefined && folded === password) seen.repeats++;
    if (folded < seen.previous) seen.descents++;
    seen.previous = folded;
  });
  if (counts.size === 0) refuseFile(source, 'it holds no passwords.');
  const isRanked = !seen.counts && seen.repeats <= seen.lines / 50 && seen.descents > seen.lines / 5;
  if (!isRanked) return { entries: [...counts].sort((a, b) => b[1] - a[1]), notes };
  const entries = Array.from(counts.keys(), (password, i): Entry => [password, estimateCount(i + 1, counts.size)]);
  return { entries, notes: [...notes, 'With no counts to go by, the first are taken to be the most common.'] };
}
