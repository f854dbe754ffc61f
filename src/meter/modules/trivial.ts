import type { Model, Parameters } from '../model/model.js';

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

/** Gives a test for folded text that is on a model's blocklists, or one edit from an entry. */
export function createBlocklist(model: Model): (folded: string) => boolean {
  // One edit leaves the first or the last two characters of an entry of four or more, so those are the index.
  const key = (text: string, at: number, length: number): number =>
    length < 5 ? length : ((text.charCodeAt(at) << 18) ^ (text.charCodeAt(at + 1) << 7) ^ length) & 0x3fffffff;
  const index = new Map<number, string[]>();
  for (const entry of model.flatMap((layer) => layer.blocklist)) {
    for (let length = entry.length - 1; length <= entry.length + 1; length++) {
      for (const near of new Set([key(entry, 0, length), key(entry, entry.length - 2, length)])) {
        if (!index.get(near)?.push(entry)) index.set(near, [entry]);
      }
    }
  }
  const isNear = (folded: string, at: number): boolean => {
    const entries = index.get(key(folded, at, folded.length));
    if (entries) for (const entry of entries) if (isWithinOneEdit(entry, folded)) return true;
    return false;
  };
  return (folded) => isNear(folded, 0) || isNear(folded, folded.length - 2);
}
