// Rebuilds models/crowd.json from a folder of recorded typing: npm run train:crowd -- FOLDER
import { writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { readFolder } from '../src/evaluate/rhythm/read-recordings.js';
import { formatModel } from '../src/rhythm/model.js';
import { buildModel } from './crowd/build-model.js';

const program = new Command('train:crowd')
  .argument('<folder>', 'CSV files of recorded typing; those with "touch" in their name are from touch screens')
  .option('--out <file>', 'where to write the model (default: models/crowd.json)')
  .parse();

const sets = readFolder(program.args[0]!);
for (const { name, device, accounts } of sets) console.log(`${name}: ${accounts.length} accounts, ${device}`);
writeFileSync(program.opts().out ?? new URL('../models/crowd.json', import.meta.url), formatModel(buildModel(sets)));
