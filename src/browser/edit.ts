/** One change to a field, in code points: `removed` characters at `start` gave way to `inserted` new ones. */
export interface Edit {
  start: number;
  removed: number;
  inserted: number;
}

/**
 * Finds what changed between two values of a field. The values alone cannot tell which "a" of "aa" is the new one, so
 * the change is taken to begin no later than the old selection and to end no earlier than the new caret.
 */
export function findEdit(before: string[], after: string[], selectionStart: number, caret: number): Edit {
  const shorter = Math.min(before.length, after.length);

  let tail = 0;
  const longestTail = Math.min(shorter, after.length - caret);
  while (tail < longestTail && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  let start = 0;
  const longestHead = Math.min(shorter - tail, selectionStart);
  while (start < longestHead && before[start] === after[start]) start++;

  return { start, removed: before.length - start - tail, inserted: after.length - start - tail };
}
