import { writeFile } from 'node:fs/promises';
import { Command, InvalidArgumentError, Option } from 'commander';
import { runExperiment } from '../evaluate/meter/experiment.js';
import { drawDistributions } from '../evaluate/meter/picture.js';
import { formatReport } from '../evaluate/meter/tables.js';
import type { Format } from '../meter/lists/formats.js';
import { refuseFile } from '../meter/lists/lines.js';
import { type ListSource, type Row, readList } from '../meter/lists/list.js';
import { loadModel } from '../meter/model/file.js';
import { fold } from '../meter/text.js';
import { addListOptions } from './meter-options.js';

interface Flags {
  model?: string;
  wordList?: string;
  rows: 'all' | 'odd' | 'even';
  modules?: boolean;
  picture?: string;
  json?: boolean;
  format: Format;
  encoding: string;
}

const MAX_ROWS = 2_000_000;

function parsePicturePath(path: string): string {
  if (!/\.svg$/i.test(path)) throw new InvalidArgumentError('The picture is an SVG, so its name must end in .svg.');
  return path;
}

async function readRows(source: ListSource): Promise<Row[]> {
  const rows: Row[] = [];
  const notes = await readList(source, (row) => {
    if (rows.push(row) > MAX_ROWS) refuseFile(source, `it has over ${MAX_ROWS} passwords. Give a sample of them.`);
  });
  console.error(notes.join('\n'));
  return rows;
}

async function evaluate(file: string, flags: Flags): Promise<void> {
  const { format, encoding } = flags;
  const model = await loadModel(flags.model);
  const all = await readRows({ file, format, encoding });
  const rows = flags.rows === 'all' ? all : all.filter((_, i) => i % 2 === (flags.rows === 'odd' ? 0 : 1));
  const words = flags.wordList === undefined ? undefined : await readRows({ file: flags.wordList, encoding });
  const wordList = words && new Set(words.map(({ password }) => fold(password)));

  const report = runExperiment(rows, { model, wordList, ablate: flags.modules });
  console.log(flags.json ? JSON.stringify(report) : formatReport(report));
  if (flags.picture) await writeFile(flags.picture, drawDistributions(report));
  if (!report.results.some(({ name }) => name.startsWith('zxcvbn'))) {
    console.error(
      'To compare with zxcvbn, install @zxcvbn-ts/core 4, @zxcvbn-ts/language-common and @zxcvbn-ts/language-en.',
    );
  }
}

export const command: Command = addListOptions(
  new Command('meter')
    .description('measure how well meters tell the passwords that attacks find from those that they miss')
    .argument('<list>', 'passwords to test on; a "guesses" column adds agreement with those guess numbers')
    .option('--model <file>', 'a model that "keygait train" wrote')
    .option('--word-list <file>', "the attacker's words, in place of the model's ranked passwords")
    .addOption(new Option('--rows <which>', 'test on half of the list').choices(['all', 'odd', 'even']).default('all'))
    .option('--modules', 'also measure the default meter without each of its modules')
    .option('--picture <file>', 'draw the distributions of scores into an SVG file', parsePicturePath)
    .option('--json', 'print the report as JSON'),
).action(evaluate);
