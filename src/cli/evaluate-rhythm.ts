import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { KeygaitError } from '../errors.js';
import { withoutHolds } from '../evaluate/rhythm/distortions.js';
import { type EvaluationOptions, evaluate, METHODS } from '../evaluate/rhythm/evaluate.js';
import { renderPage } from '../evaluate/rhythm/page.js';
import { PROTOCOLS, type ProtocolName } from '../evaluate/rhythm/protocols.js';
import { readRecordings } from '../evaluate/rhythm/read-recordings.js';
import { type DataSet, mapSamples } from '../evaluate/rhythm/recordings.js';
import { formatEvaluation } from '../evaluate/rhythm/tables.js';
import { shippedModel } from '../rhythm/model.js';
import type { Device } from '../rhythm/types.js';
import { keysOf } from '../rhythm/typical.js';

interface Flags extends Pick<EvaluationOptions, 'method' | 'genes' | 'stress'> {
  device: Device;
  protocol?: ProtocolName[];
  holds: boolean;
  text?: string;
  json?: boolean;
  html?: string;
}

function withText(set: DataSet, given: string): DataSet {
  const text = given.replaceAll('\\n', '\n');
  const { label, own } = set.accounts[0]!;
  if (set.accounts.some((account) => account.label !== label) || !keysOf(text, own[0]!.hold.length)) {
    throw new KeygaitError(
      'invalid_option',
      '--text needs a file of one text, and one character for each of its keys.',
    );
  }
  return { ...set, accounts: set.accounts.map((account) => ({ ...account, text })) };
}

async function run(file: string, { device, protocol, holds, text, json, html, ...options }: Flags): Promise<void> {
  if (html && resolve(html) === resolve(file)) {
    throw new KeygaitError('invalid_option', '--html would overwrite the recordings. Name another file.');
  }
  const recorded = readRecordings(file, device);
  const named = text === undefined ? recorded : withText(recorded, text);
  const set = holds ? named : mapSamples(named, withoutHolds);
  const evaluation = await evaluate(set, { ...options, protocols: protocol, model: shippedModel() });
  console.log(json ? JSON.stringify(evaluation, null, 2) : formatEvaluation(evaluation));
  if (html) writeFileSync(html, renderPage(evaluation));
}

export const command: Command = new Command('rhythm')
  .description('measure the rhythm matcher on recorded typing, beside scaled Manhattan')
  .argument('<file>', 'CSV with the columns text, typist, sitting, hold and gap, or in the layout of the CMU benchmark')
  .addOption(new Option('--device <kind>', 'what it was typed on').choices(['keyboard', 'touch']).default('keyboard'))
  .addOption(
    new Option('--method <name>', "paper adds Luman's GA and its static rule").choices(METHODS).default('keygait'),
  )
  .addOption(
    new Option('--protocol <names...>', 'default: all that the file has enough entries for').choices(
      Object.keys(PROTOCOLS),
    ),
  )
  .option('--text <characters>', 'what was typed, if the text column does not say; write Return as \\n')
  .option('--genes', 'also measure neutral genes')
  .option(
    '--stress',
    'also measure blanking, typos, replays, intruders, coarse timers, fake cohorts and a tuned script',
  )
  .option('--no-holds', "leave out every hold, as a phone's browser does")
  .option('--json', 'print JSON, with the curves')
  .option('--html <file>', 'also write a page with FAR and FRR curves')
  .action(run);
