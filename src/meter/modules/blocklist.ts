import type { Model } from '../model/model.js';
import { extendA } from '../model/table.js';

function isWithinOneEdit(a: string, b: string): boolean {
  const shorter = Math.min(a.length, b.length);
  let same = 0;
  while (same < shorter && a.charCodeAt(same) === b.charCodeAt(same)) same++;
  for (let back = 1; same < shorter && a.charCodeAt(a.length - back) === b.charCodeAt(b.length - back); back++) same++;
  return Math.max(a.length, b.length) - same <= 1;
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
  const index = new Map<number, string[]>();
  for (const entry of model.flatMap((layer) => layer.blocklist)) {
    for (let length = entry.length - 1; length <= entry.length + 1; length++) {
      for (const key of [findKey(entry, length, false), findKey(entry, length, true)]) {
        if (!index.get(key)?.push(entry)) index.set(key, [entry]);
      }
    }
  }
  const isNear = (folded: string, isTail: boolean): boolean =>
    index.get(findKey(folded, folded.length, isTail))?.some((entry) => isWithinOneEdit(entry, folded)) ?? false;
  return (folded) => isNear(folded, false) || isNear(folded, true);
}
