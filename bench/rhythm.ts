// npx tsx bench/rhythm.ts          times the built matcher beside scaled Manhattan (run `npm run build` first)
// npx tsx bench/rhythm.ts FOLDER   measures models that were trained without the data that they are tested on
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Option } from 'commander';
import * as rhythm from 'keygait/rhythm';
import { evaluate } from '../src/evaluate/rhythm/evaluate.js';
import { scaledManhattan } from '../src/evaluate/rhythm/manhattan.js';
import { readFolder } from '../src/evaluate/rhythm/read-recordings.js';
import { formatEvaluation, formatTable } from '../src/evaluate/rhythm/tables.js';
import { withoutHolds } from '../src/rhythm/distortions.js';
import type { CrowdModel } from '../src/rhythm/model.js';
import { createPaperMatcher, PAPER_GENERATIONS } from '../src/rhythm/paper.js';
import { type DataSet, mapSamples } from '../src/rhythm/recordings.js';
import { buildModel, EPISODES } from '../tools/crowd/build-model.js';

const LENGTHS = [8, 16, 30, 256];

/** The mean time of a call, after a warm-up, in the fastest of three rounds. */
async function time(calls: number, call: (i: number) => unknown): Promise<string> {
  const rounds: number[] = [];
  for (let round = 0; round < 4; round++) {
    const start = performance.now();
    for (let i = 0; i < calls; i++) {
      const result = call(round * calls + i);
      if (result instanceof Promise) await result;
    }
    rounds.push((performance.now() - start) / calls);
  }
  const ms = Math.min(...rounds.slice(1));
  return ms < 0.1 ? `${(1000 * ms).toFixed(0)} µs` : `${ms.toPrecision(2)} ms`;
}

async function longestStall(work: () => Promise<unknown>): Promise<string> {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await sleep(5);
  await work();
  await sleep(5);
  delays.disable();
  return `${(delays.max / 1e6).toFixed(1)} ms`;
}

async function timeLength(length: number): Promise<Record<string, string>> {
  const samples = Array.from({ length: 600 }, rhythm.simulateTypist(length, { seed: 1 }));
  const cohort = Array.from({ length: 200 }, (_, i) => rhythm.simulateTypist(length, { seed: 2 + i })());
  const [few, many] = [samples.slice(0, 8), samples.slice(0, 100)];
  const tries = (i: number, count: number): rhythm.Sample[] => samples.slice(100 + (i % 400), 100 + (i % 400) + count);
  const [young, full] = [await rhythm.enrol(few), await rhythm.enrol(many)];
  const manhattan = await scaledManhattan.enrol(many.slice(-40), {});
  const bytes = rhythm.encodeTemplate(full);
  let learning = full;
  const learnNext = async (i: number): Promise<void> => {
    learning = await rhythm.learn(learning, tries(i, 1));
  };
  return {
    'enrol, 8 entries': await time(5, () => rhythm.enrol(few)),
    'enrol, with a cohort of 200': await time(3, () => rhythm.enrol(few, { cohort })),
    'verify, new template': await time(2000, (i) => rhythm.verify(young, tries(i, 1))),
    'verify, full template': await time(2000, (i) => rhythm.verify(full, tries(i, 1))),
    'verify, full template, 3 tries': await time(1000, (i) => rhythm.verify(full, tries(i, 3))),
    'learn, full template': await time(100, learnNext),
    decodeTemplate: await time(100, () => rhythm.decodeTemplate(bytes)),
    encodeTemplate: await time(300, () => rhythm.encodeTemplate(full)),
    'modelImpostors, 20': await time(50, (seed) => rhythm.modelImpostors(full, { count: 20, seed })),
    'longest stall of the event loop': await longestStall(() => rhythm.enrol(many, { cohort })),
    'scaled Manhattan, verify': await time(1000, (i) => scaledManhattan.score(manhattan, tries(i, 1))),
    "the paper's GA, enrol": await time(2, () =>
      createPaperMatcher(PAPER_GENERATIONS).enrol(few.slice(0, 5), { cohort }),
    ),
  };
}

async function showSpeed(): Promise<void> {
  const columns: Record<string, string>[] = [];
  for (const length of LENGTHS) columns.push(await timeLength(length));
  const rows = Object.keys(columns[0]!).map((name) => [name, ...columns.map((column) => column[name]!)]);
  console.log(formatTable([['characters', ...LENGTHS.map(String)], ...rows]));
}

/** Every second person, both as owners and as impostors. */
function halfOfPeople(set: DataSet, parity: number): DataSet {
  const people = [...new Set(set.accounts.map(({ typist }) => typist))];
  const isKept = ({ typist }: { typist: string }): boolean => people.indexOf(typist) % 2 === parity;
  const dropped = new Set(set.accounts.filter((account) => !isKept(account)).map(({ own }) => own));
  const accounts = set.accounts
    .filter(isKept)
    .map((account) => ({ ...account, others: account.others.filter((entries) => !dropped.has(entries)) }));
  return { ...set, accounts };
}

async function show(model: CrowdModel, set: DataSet, trainedOn: string): Promise<void> {
  const variants = [set];
  if (set.device === 'touch') variants.push({ ...mapSamples(set, withoutHolds), name: `${set.name} without holds` });
  for (const variant of variants) {
    const evaluation = await evaluate(variant, { model, method: 'keygait' });
    console.log(`\n# ${variant.name}, trained on ${trainedOn}\n\n${formatEvaluation(evaluation)}`);
  }
}

async function showHeldOut(sets: DataSet[], leaveOut: string, episodes: number): Promise<void> {
  if (leaveOut === 'people') {
    const model = buildModel(
      sets.map((set) => halfOfPeople(set, 0)),
      episodes,
    );
    for (const set of sets) await show(model, halfOfPeople(set, 1), 'the other half of the people');
    return;
  }
  for (const set of sets)
    await show(
      buildModel(
        sets.filter((other) => other !== set),
        episodes,
      ),
      set,
      'the other sets',
    );
}

const program = new Command('bench/rhythm.ts')
  .argument('[folder]', 'recorded typing, as for npm run train:crowd')
  .addOption(
    new Option('--leave-out <what>', 'each data set in turn, or half of the people')
      .choices(['set', 'people'])
      .default('set'),
  )
  .option('--episodes <count>', 'how long each model trains', Number, EPISODES)
  .parse();
const [folder] = program.args;
const { leaveOut, episodes } = program.opts();
await (folder ? showHeldOut(readFolder(folder), leaveOut, episodes) : showSpeed());
