import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ERROR_STATUS } from '../errors.js';
import { packageFile } from '../package-file.js';
import { catalogueOf } from './catalogue.js';

/** Keys of earlier versions that nothing shows any more. An app that still gives them must still start. */
const retiredKeys = (): string[] => JSON.parse(readFileSync(packageFile('config/retired-message-keys.json'), 'utf8'));

/** A key that differs from a real one by this many letters or fewer is taken for a slip. */
const MOST_SLIPS = 2;

const realKeys = (): string[] => [
  ...Object.keys(catalogueOf('en')),
  ...Object.keys(ERROR_STATUS).map((code) => `error.${code}`),
];

/** Levenshtein distance. */
function countEdits(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, j) => j);
  for (let i = 0; i < from.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < to.length; j++)
      next.push(Math.min(next[j]! + 1, row[j + 1]! + 1, row[j]! + (from[i] === to[j] ? 0 : 1)));
    row = next;
  }
  return row[to.length]!;
}

function isNamedInTemplates(directory: string, key: string): boolean {
  const files = readdirSync(directory, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.eta'));
  return files.some((name) => readFileSync(join(directory, name), 'utf8').split(/['"`]/).includes(key));
}

/**
 * Gives a function that says what is wrong with each key that it has not met before. An app with templates of its own,
 * in `templateDirectory`, may have keys of its own, so only a near miss that no template names is wrong there.
 */
export function createKeyCheck(templateDirectory?: string): (keys: string[]) => string[] {
  const real = realKeys();
  // A translation that began as a copy of a shipped file has its `$comment`.
  const met = new Set([...real, ...retiredKeys(), '$comment']);

  function findFault(key: string): string[] {
    if (met.has(key)) return [];
    met.add(key);
    const edits = real.map((each) => countEdits(key, each));
    const fewest = Math.min(...edits);
    if (templateDirectory && (fewest > MOST_SLIPS || isNamedInTemplates(templateDirectory, key))) return [];
    return [`there is no key "${key}". The nearest is "${real[edits.indexOf(fewest)]}"`];
  }
  return (keys) => keys.flatMap(findFault);
}
