import { classOf, findRunEnd, priceCharacter, SPECIAL } from '../text.js';

/** A folded text with some padding taken out, and the cost of guessing the padding. */
export interface Stripped {
  readonly text: string;
  readonly cost: number;
}

const SEPARATORS = " -_.,'/+:";
const MAX_SEPARATOR_LENGTH = 3;

/** Takes out what stands between words: the usual separators, and any other special that is used twice. */
export function stripSeparators(folded: string): Stripped | undefined {
  if (!/[^a-z0-9]./.test(folded)) return undefined;
  const between: { start: number; separator: string }[] = [];
  const uses = new Map<string, number>();
  for (let start = findRunEnd(folded, 0), end = start; start < folded.length; start = end) {
    end = findRunEnd(folded, start);
    const isSpecial = classOf(folded.charCodeAt(start)) === SPECIAL;
    if (!isSpecial || end === folded.length || end - start > MAX_SEPARATOR_LENGTH) continue;
    const separator = folded.slice(start, end);
    between.push({ start, separator });
    uses.set(separator, (uses.get(separator) ?? 0) + 1);
  }
  let text = '';
  let cost = 0;
  let kept = 0;
  const paid = new Set<string>();
  for (const { start, separator } of between) {
    const isUsual = separator.includes(' ') || [...separator].every((character) => SEPARATORS.includes(character));
    if (!isUsual && uses.get(separator) === 1) continue;
    const firstUse = isUsual ? 0.9 : separator.length * priceCharacter(separator.charCodeAt(0));
    cost += paid.has(separator) ? 0.05 : firstUse;
    paid.add(separator);
    text += folded.slice(kept, start);
    kept = start + separator.length;
  }
  return kept ? { text: text + folded.slice(kept), cost } : undefined;
}

/** Takes out the repeated keys of `ppaassss` or `heeelllooo`. Each change in how often keys are struck has a cost. */
export function stripRepeatedKeys(folded: string): Stripped | undefined {
  let doubles = 0;
  for (let i = 1; i < folded.length; i++) if (folded.charCodeAt(i) === folded.charCodeAt(i - 1)) doubles++;
  if (doubles < 3) return undefined;
  let text = '';
  let cost = 0.3;
  let previous = 1;
  for (let start = 0, end = 1; start < folded.length; start = end++) {
    while (end < folded.length && folded.charCodeAt(end) === folded.charCodeAt(start)) end++;
    text += folded[start];
    if (end - start !== previous) cost += 0.5 + Math.log10(end - start);
    previous = end - start;
  }
  return { text, cost };
}
