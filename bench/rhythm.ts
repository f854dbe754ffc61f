// npx tsx bench/rhythm.ts   times the built matcher beside scaled Manhattan (run `npm run build` first)
import { setImmediate } from 'node:timers/promises';
import * as rhythm from 'keygait/rhythm';
import { scaledManhattan } from '../src/evaluate/rhythm/manhattan.js';
import { createPaperMatcher, PAPER_GENERATIONS } from '../src/evaluate/rhythm/paper.js';
import { formatTable } from '../src/evaluate/rhythm/tables.js';

const LENGTHS = [8, 16, 30, 256];

/** This thread's CPU time in milliseconds, which other work on the machine disturbs less than the clock. */
function cpuTime(): number {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

/** The mean time of a call, after a warm-up, in the fastest of three rounds. */
async function time(calls: number, call: (i: number) => unknown): Promise<string> {
  const rounds: number[] = [];
  for (let round = 0; round < 4; round++) {
    const start = cpuTime();
    for (let i = 0; i < calls; i++) {
      const result = call(round * calls + i);
      if (result instanceof Promise) await result;
    }
    rounds.push((cpuTime() - start) / calls);
  }
  const ms = Math.min(...rounds.slice(1));
  return ms < 0.1 ? `${(1000 * ms).toFixed(0)} µs` : `${Number(ms.toPrecision(2))} ms`;
}

async function longestStall(work: () => Promise<unknown>): Promise<string> {
  let isDone = false;
  let [longest, since] = [0, cpuTime()];
  const working = work().finally(() => {
    isDone = true;
  });
  while (!isDone) {
    await setImmediate();
    longest = Math.max(longest, cpuTime() - since);
    since = cpuTime();
  }
  await working;
  return `${longest.toFixed(1)} ms`;
}

async function timeLength(length: number): Promise<Record<string, string>> {
  const samples = Array.from({ length: 600 }, rhythm.simulateTypist(length, { seed: 1 }));
  const cohort = Array.from({ length: 200 }, (_, i) => rhythm.simulateTypist(length, { seed: 2 + i })());
  const [few, many] = [samples.slice(0, 4), samples.slice(0, 100)];
  const tries = (i: number, count: number): rhythm.Sample[] => samples.slice(100 + (i % 400), 100 + (i % 400) + count);
  const [young, full] = [await rhythm.enrol(few), await rhythm.enrol(many)];
  const manhattan = await scaledManhattan.enrol(many.slice(-40), {});
  const text = 'the 4 Zebras '.repeat(20).slice(0, length);
  const shared = await rhythm.enrol(many, { cohort });
  const bytes = rhythm.encodeTemplate(full);
  let learning = full;
  const learnNext = async (i: number): Promise<void> => {
    learning = await rhythm.learn(learning, tries(i, 1));
  };
  return {
    'enrol, 4 entries': await time(5, () => rhythm.enrol(few)),
    'enrol, with a cohort of 200': await time(3, () => rhythm.enrol(few, { cohort })),
    'verify, new template': await time(500, (i) => rhythm.verify(young, tries(i, 1), { text })),
    'verify, full template': await time(500, (i) => rhythm.verify(full, tries(i, 1), { text })),
    'verify, full template, 3 tries': await time(300, (i) => rhythm.verify(full, tries(i, 3), { text })),
    'verify, with a cohort, 3 tries': await time(200, (i) => rhythm.verify(shared, tries(i, 3), { text })),
    'learn, full template': await time(100, learnNext),
    decodeTemplate: await time(100, () => rhythm.decodeTemplate(bytes)),
    encodeTemplate: await time(300, () => rhythm.encodeTemplate(full)),
    'modelImpostors, 20': await time(50, (seed) => rhythm.modelImpostors(full, { count: 20, seed })),
    'longest stall of the event loop': await longestStall(() => rhythm.enrol(many, { cohort })),
    'scaled Manhattan, verify': await time(1000, (i) => scaledManhattan.score(manhattan, tries(i, 1))),
    "the paper's GA, enrol": await time(2, () =>
      createPaperMatcher(PAPER_GENERATIONS).enrol(samples.slice(0, 5), { cohort }),
    ),
  };
}

async function showSpeed(): Promise<void> {
  const columns: Record<string, string>[] = [];
  for (const length of LENGTHS) columns.push(await timeLength(length));
  const rows = Object.keys(columns[0]!).map((name) => [name, ...columns.map((column) => column[name]!)]);
  console.log(formatTable([['characters', ...LENGTHS.map(String)], ...rows]));
}

await showSpeed();
