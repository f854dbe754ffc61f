// Builds models/meter.bin from registry packages and the lists in tools/meter/lists. Run it with `npm run train`.
import { writeFileSync } from 'node:fs';
import { encodeModel, SHIPPED_MODEL } from '../src/meter/model/file.js';
import { TABLE_NAMES } from '../src/meter/model/model.js';
import { DEFAULT_PARAMETERS } from '../src/meter/model/parameters.js';
import { trainLayer } from '../src/meter/train/layer.js';
import { collectPasswords, collectWords } from './meter/sources.js';

/** Chosen so that the file stays within 16 MB. */
const MIN_COUNT = 4;

const layer = trainLayer(collectPasswords(), {
  parameters: { ...DEFAULT_PARAMETERS, minCount: MIN_COUNT },
  ...collectWords(),
});
const bytes = encodeModel([layer]);
writeFileSync(SHIPPED_MODEL, bytes);
for (const name of TABLE_NAMES)
  console.log(`${name.padEnd(9)}${String(layer.tables[name].words.byteLength).padStart(9)}`);
console.log(`meter.bin${String(bytes.length).padStart(9)} bytes`);
