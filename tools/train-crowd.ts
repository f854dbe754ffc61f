// Rebuilds models/crowd.json from a folder of recorded typing: npm run train:crowd -- FOLDER
// That script has V8 work out powers itself. By default it asks the system's C library, whose last digit may differ.
import { writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { formatModel } from '../src/rhythm/model.js';
import { buildModel } from './crowd/build-model.js';
import { readFolder } from './crowd/read-folder.js';

const program = new Command('train:crowd')
  .argument('<folder>', 'recorded typing, laid out as docs/reference/rhythm.md says')
  .option('--out <file>', 'where to write the model (default: models/crowd.json)')
  .parse();

const data = readFolder(program.args[0]!);
for (const { name, device, accounts } of data.sets) console.log(`${name}: ${accounts.length} accounts, ${device}`);
writeFileSync(
  program.opts().out ?? new URL('../models/crowd.json', import.meta.url),
  formatModel(await buildModel(data)),
);
