// Replays recorded typing through the real sign-in routes, and prints the console's figures beside the true ones.
// FOLDER is recorded typing, as for npm run train:crowd. Build first.
// npx tsx bench/replay.ts FOLDER                        every set, with the shipped model
// npx tsx bench/replay.ts FOLDER --leave-out cmu touch  those sets, with a model that is trained without them
import { Command } from 'commander';
import type { Figure, Range } from '../src/admin/rates/figure.js';
import type { Rates } from '../src/admin/rates/rates.js';
import type { StrictnessPreview } from '../src/admin/rates/what-if.js';
import { type DataSet, mapSamples } from '../src/evaluate/rhythm/recordings.js';
import { percent } from '../src/evaluate/rhythm/tables.js';
import { MAX_TIMING_MS } from '../src/factors/rhythm/packing.js';
import { type Sample, STRICTNESS } from '../src/rhythm/index.js';
import { readModel, shippedModel } from '../src/rhythm/model.js';
import { buildModel, EPISODES } from '../tools/crowd/build-model.js';
import { readFolder } from '../tools/crowd/read-folder.js';
import { attackByPeople, attackByScripts, type Truth, victimsOf } from './replay-attacks.js';
import { type Recorded, replay } from './replay-site.js';

/** A longer text is replayed as a site's phrase, and a shorter one as the typists' password. */
const LONGEST_PASSWORD = 16;
const ALLOWED_FACTOR = 2;
/** Unless this many attacks got in, or were expected to, chance alone can make that factor. */
const MIN_EVENTS = 8;

/** The recorder sends no timing that is longer than the routes take. */
function asRecorded({ hold, gap }: Sample): Sample {
  const kept = (ms: number | null): number | null => (ms !== null && ms <= MAX_TIMING_MS ? ms : null);
  return { hold: hold.map(kept), gap: gap.map(kept) };
}

function sitesOf(set: DataSet): Recorded[] {
  const { name, device, accounts } = mapSamples(set, asRecorded);
  const byLength = Map.groupBy(accounts, ({ own }) => own[0]!.hold.length);
  if (Math.min(...byLength.keys()) <= LONGEST_PASSWORD) return [{ name, text: 'password', device, accounts }];
  return [...byLength].map(([keys, accounts]) => ({ name: `${name}, ${keys} keys`, text: 'phrase', device, accounts }));
}

function printRow(cells: string[], holds: boolean | null): void {
  console.log(`| ${[...cells, holds === null ? 'too few' : holds ? 'yes' : 'NO'].join(' | ')} |`);
  if (holds === false) process.exitCode = 1;
}

/** An observed, measured or foretold rate holds if the truth is in its interval. */
function printRange(set: string, name: string, { rate, low, high }: Range | Figure, truth: number): void {
  const told = `${percent(rate!)} (${percent(low)} to ${percent(high)})`;
  printRow([set, name, told, percent(truth), ''], low <= truth && truth <= high);
}

/** A modelled rate's interval leaves out the model's own error, so it is held to a factor. */
function printModelled(set: string, name: string, { rate }: Figure, truth: Truth): void {
  const factor = rate! / truth.rate;
  const cells = [set, name, percent(rate!), `${percent(truth.rate)} (${truth.events} of ${truth.count})`];
  const canTell = Math.max(truth.events, rate! * truth.count) >= MIN_EVENTS;
  const holds = factor <= ALLOWED_FACTOR && factor >= 1 / ALLOWED_FACTOR;
  printRow([...cells, truth.events ? factor.toFixed(2) : ''], canTell ? holds : null);
}

async function compare(recorded: Recorded): Promise<void> {
  const { name, text } = recorded;
  const site = await replay(recorded, 'balanced');
  const { frr, browsers } = await site.ask<Rates>('/admin/rates');
  const { preview } = await site.ask<{ preview: StrictnessPreview }>(
    `/admin/threshold/confirm?threshold=${STRICTNESS.strict}`,
  );
  const victims = await victimsOf(site, recorded);
  await site.stop();

  for (const browser of ['known', 'new'] as const) {
    const { far } = browsers[browser];
    const [people, scripts] = [attackByPeople(victims, browser)!, attackByScripts(victims, browser)];
    if (text === 'phrase') printRange(name, `People, ${browser} browser, measured`, far.measured, people.rate);
    else printModelled(name, `People, ${browser} browser`, far.modelled, people);
    if (scripts) printModelled(name, `Scripts, ${browser} browser`, far.script, scripts);
  }
  printRange(name, 'FRR', frr.observed, site.trueFrr);
  const stricter = await replay(recorded, 'strict');
  await stricter.stop();
  if (preview.after.frr) printRange(name, 'FRR, foretold for strict', preview.after.frr, stricter.trueFrr);
}

const program = new Command('bench/replay.ts')
  .argument('<folder>')
  .option('--leave-out <sets...>', 'train a model without these sets, and replay only them')
  .option('--episodes <count>', 'how long each round of that training is', Number, EPISODES)
  .option('--model <file>', 'use this model, and train none')
  .parse();
const { leaveOut, episodes, model: file } = program.opts<{ leaveOut?: string[]; episodes: number; model?: string }>();
const { sets, words } = readFolder(program.args[0]!);
const replayed = sets.filter(({ name }) => leaveOut?.includes(name) ?? true);

// A site has no option for its model, so the one that this process has read is overwritten.
if (file) Object.assign(shippedModel(), readModel(file));
else if (leaveOut) {
  const others = sets.filter((set) => !replayed.includes(set));
  Object.assign(shippedModel(), await buildModel({ sets: others, words }, episodes));
}

console.log('| Data | Figure | Console | True | Console ÷ true | Holds |\n| --- | --- | --- | --- | --- | --- |');
for (const recorded of replayed.flatMap(sitesOf)) await compare(recorded);
