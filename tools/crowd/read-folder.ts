import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { KeygaitError } from '../../src/errors.js';
import { readRecordings, readRows } from '../../src/evaluate/rhythm/read-recordings.js';
import type { DataSet } from '../../src/evaluate/rhythm/recordings.js';
import { timingsOf } from '../../src/rhythm/timings.js';
import type { TrainingData } from './build-model.js';

const WORDS = 'words.csv';
const TEXTS = 'texts.json';

/**
 * Reads each CSV file of a folder as one data set, except words.csv. A file with "touch" in its name is from touch
 * screens. Of files that hold the same entries in two layouts, only the one with the shorter name is kept.
 */
export function readFolder(folder: string): TrainingData {
  const texts = existsSync(join(folder, TEXTS)) ? JSON.parse(readFileSync(join(folder, TEXTS), 'utf8')) : {};
  const sets = new Map<string, DataSet>();
  const names = readdirSync(folder).filter((name) => /\.csv$/i.test(name) && name !== WORDS);
  for (const name of names.sort((a, b) => a.length - b.length || (a < b ? -1 : 1))) {
    const set = readRecordings(join(folder, name), /touch/i.test(name) ? 'touch' : 'keyboard', texts[parse(name).name]);
    const first = set.accounts[0]!.own[0]!;
    const mark = timingsOf(first, first.hold.length).join();
    if (!sets.has(mark)) sets.set(mark, set);
  }
  if (!sets.size) throw new KeygaitError('invalid_file', `${folder} holds no CSV file of fixed texts.`);
  const words = existsSync(join(folder, WORDS)) ? readRows(readFileSync(join(folder, WORDS))) : [];
  return { sets: [...sets.values()], words };
}
