import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { KeygaitError } from '../errors.js';
import { type EvaluationOptions, evaluate, METHODS } from '../evaluate/rhythm/evaluate.js';
import { renderPage } from '../evaluate/rhythm/page.js';
import { PROTOCOLS, type ProtocolName } from '../evaluate/rhythm/protocols.js';
import { readRecordings } from '../evaluate/rhythm/read-recordings.js';
import { formatEvaluation } from '../evaluate/rhythm/tables.js';
import { withoutHolds } from '../rhythm/distortions.js';
import { shippedModel } from '../rhythm/model.js';
import { mapSamples } from '../rhythm/recordings.js';
import type { Device } from '../rhythm/types.js';

interface Flags extends Pick<EvaluationOptions, 'method' | 'genes' | 'stress'> {
  device: Device;
  protocol?: ProtocolName[];
  holds: boolean;
  json?: boolean;
  html?: string;
}

async function run(file: string, { device, protocol, holds, json, html, ...options }: Flags): Promise<void> {
  if (html && resolve(html) === resolve(file)) {
    throw new KeygaitError('invalid_option', '--html would overwrite the recordings. Name another file.');
  }
  const recorded = readRecordings(file, device);
  const set = holds ? recorded : mapSamples(recorded, withoutHolds);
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
  .option('--genes', 'also measure generation 0 and neutral genes')
  .option('--stress', 'also measure blanking, typos, replays, intruders, coarse timers and fake cohorts')
  .option('--no-holds', "leave out every hold, as a phone's browser does")
  .option('--json', 'print JSON, with the curves')
  .option('--html <file>', 'also write a page with FAR and FRR curves')
  .action(run);
