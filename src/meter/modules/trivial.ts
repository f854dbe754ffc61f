import type { Model, Parameters } from '../model/model.js';

const CLASSES = [/[0-9]/, /[a-z]/, /[A-Z]/, /[^0-9a-zA-Z]/];

/** Whether a password of this many code points is too short for the classes that it draws on. */
export function fallsToBruteForce(password: string, length: number, { safeLengths }: Parameters): boolean {
  if (length >= Math.max(...safeLengths)) return false;
  let classes = 0;
  for (const pattern of CLASSES) if (pattern.test(password)) classes++;
  const digitsOnly = classes === 1 && CLASSES[0]!.test(password);
  return length < safeLengths[digitsOnly ? 0 : Math.min(classes, 3)]!;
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
  const head = (text: string): number => (text.charCodeAt(0) << 15) ^ text.charCodeAt(1);
  const tail = (text: string): number => ~((text.charCodeAt(text.length - 2) << 15) ^ text.charCodeAt(text.length - 1));
  const index = new Map<number, string[]>();
  const short: string[] = [];
  for (const entry of model.flatMap((layer) => layer.blocklist)) {
    if (entry.length < 4) short.push(entry);
    else for (const key of [head(entry), tail(entry)]) (index.get(key) ?? index.set(key, []).get(key)!).push(entry);
  }
  const hasNear = (entries: string[] | undefined, text: string): boolean =>
    entries?.some((entry) => Math.abs(entry.length - text.length) <= 1 && isWithinOneEdit(entry, text)) ?? false;
  return (folded) =>
    hasNear(index.get(head(folded)), folded) || hasNear(index.get(tail(folded)), folded) || hasNear(short, folded);
}
