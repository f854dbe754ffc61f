import type { Parameters } from '../../meter/model/model.js';
import { fallsToBruteForce } from '../../meter/modules/brute-force.js';
import { listReadings } from '../../meter/patterns/disguises.js';
import { fold } from '../../meter/text.js';

/** In the order that they are tried. */
export const BROKEN_GROUPS = ['bruteForce', 'wordList', 'rules'] as const;
export const GROUPS = [...BROKEN_GROUPS, 'unbroken'] as const;
export type Group = (typeof GROUPS)[number];

export const GROUP_NAMES: Record<Group, string> = {
  bruteForce: 'brute force',
  wordList: 'word list',
  rules: 'rules',
  unbroken: 'unbroken',
};

const MAX_PREFIX = 2;
const MAX_SUFFIX = 4;

/** What a password could have been before a few digits or specials were put at either end. */
function listStems(folded: string): string[] {
  const prefix = Math.min(MAX_PREFIX, /^\P{L}*/u.exec(folded)![0].length);
  const suffix = Math.min(MAX_SUFFIX, /\P{L}*$/u.exec(folded)![0].length);
  const stems = [folded];
  for (let cut = 1; cut <= prefix; cut++) stems.push(folded.slice(cut));
  for (let cut = 1; cut <= suffix; cut++) stems.push(folded.slice(0, -cut));
  return stems;
}

/**
 * The first attack that would find a password. Nothing is cracked: the rules are undone and the result looked up.
 * They are any capitals, then an affix, then one of look-alikes, reversal and doubling.
 */
export function findGroup(password: string, isListed: (folded: string) => boolean, parameters: Parameters): Group {
  if (fallsToBruteForce(password, parameters)) return 'bruteForce';
  const folded = fold(password);
  if (password === password.toLowerCase() && isListed(folded)) return 'wordList';
  const isMangled = listStems(folded).some((stem) => {
    const half = stem.slice(0, stem.length / 2);
    return (
      (half + half === stem && isListed(half)) ||
      listReadings(stem).some(({ codes }) => isListed(String.fromCharCode(...codes)))
    );
  });
  return isMangled ? 'rules' : 'unbroken';
}
