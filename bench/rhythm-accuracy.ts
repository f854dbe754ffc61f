// The figures of docs/research/rhythm-accuracy.md. FOLDER is recorded typing, as for npm run train:crowd.
// npx tsx bench/rhythm-accuracy.ts FOLDER                        measures the shipped model on every set
// npx tsx bench/rhythm-accuracy.ts FOLDER --leave-out cmu touch  trains a model without those sets, and measures it on them
import { Command } from 'commander';
import { withoutHolds } from '../src/evaluate/rhythm/distortions.js';
import { scaledManhattan } from '../src/evaluate/rhythm/manhattan.js';
import { createMatcher } from '../src/evaluate/rhythm/matcher.js';
import { PROTOCOLS, runProtocol } from '../src/evaluate/rhythm/protocols.js';
import { acceptedShare, equalErrorRate, refusedShare } from '../src/evaluate/rhythm/rates.js';
import { type DataSet, mapSamples } from '../src/evaluate/rhythm/recordings.js';
import { attackByScript } from '../src/evaluate/rhythm/script-attack.js';
import { formatTable, percent } from '../src/evaluate/rhythm/tables.js';
import { GENERATIONS } from '../src/rhythm/genetic.js';
import { modelImpostorsWith } from '../src/rhythm/impostors.js';
import { type CrowdModel, readModel, shippedModel } from '../src/rhythm/model.js';
import { BROWSERS } from '../src/rhythm/network.js';
import { mean, quantile } from '../src/rhythm/statistics.js';
import { thresholdOf } from '../src/rhythm/strictness.js';
import type { Attacker, Browser } from '../src/rhythm/types.js';
import { buildModel, EPISODES } from '../tools/crowd/build-model.js';
import { measureLives, thinned } from '../tools/crowd/measure.js';
import { readFolder } from '../tools/crowd/read-folder.js';

type Figures = Record<string, number | null>;

/** The mean share of attackers let in, over the thresholds that send from 2% to 14% of owners to a code. */
function letInAtEqualCost(owners: number[], attackers: number[]): number | null {
  const thresholds = Array.from({ length: 25 }, (_, i) => quantile(owners, 0.02 + 0.005 * i));
  return attackers.length ? mean(thresholds.map((threshold) => acceptedShare(attackers, threshold)!)) : null;
}

async function measure(model: CrowdModel, set: DataSet, steps: number): Promise<Figures> {
  const method = { model, generations: GENERATIONS };
  const neutral = { model, generations: 0 };
  const attack = (browser: Browser, more = {}, by = method): ReturnType<typeof attackByScript> =>
    attackByScript(by, set, { browser, hasCohort: false, steps, seed: 2, ...more });
  const lives = await measureLives(method, set);
  const scripts = { known: await attack('known', { steps: steps / 3 }), new: await attack('new') };
  const byManhattan = await runProtocol(PROTOCOLS['sign-ins'], scaledManhattan, set);
  const figures: Figures = {
    'scaled Manhattan: EER': equalErrorRate({
      owners: byManhattan.flatMap(({ owners }) => owners),
      impostors: byManhattan.flatMap(({ impostors }) => impostors),
    }),
  };

  for (const browser of BROWSERS) {
    const { owners, firstTries, newDays, young, strangers } = lives[browser];
    const threshold = thresholdOf('balanced', browser);
    const modelled = (attacker: Attacker): number[] =>
      thinned(lives.templates, 150).flatMap((template, seed) =>
        modelImpostorsWith(model, template, { count: 20, seed: 1000 + seed, browser, attacker }),
      );
    const ofBrowser = {
      EER: equalErrorRate({ owners, impostors: strangers }),
      'people let in': acceptedShare(strangers, threshold),
      'people let in, modelled': acceptedShare(modelled('person'), threshold),
      'scripts let in': acceptedShare(scripts[browser].scripts, threshold),
      'scripts let in, modelled': acceptedShare(modelled('script'), threshold),
      'owners retype': refusedShare(firstTries, threshold),
      'owners to a code': refusedShare(owners, threshold),
      "owners to a code, a day's first": refusedShare(newDays, threshold),
      'owners to a code, first 4 sign-ins': refusedShare(young, threshold),
    };
    for (const [name, share] of Object.entries(ofBrowser)) figures[`${browser}: ${name}`] = share;
  }
  for (const preset of ['relaxed', 'strict'] as const) {
    for (const browser of BROWSERS) {
      const threshold = thresholdOf(preset, browser);
      figures[`${browser}, ${preset}: people let in`] = acceptedShare(lives[browser].strangers, threshold);
      figures[`${browser}, ${preset}: scripts let in`] = acceptedShare(scripts[browser].scripts, threshold);
      figures[`${browser}, ${preset}: owners to a code`] = refusedShare(lives[browser].owners, threshold);
    }
  }

  if (set.device === 'keyboard') {
    const shared = await attack('new', { hasCohort: true, steps: steps / 3 });
    figures['new, with a cohort: scripts let in'] = acceptedShare(shared.scripts, thresholdOf());
    figures['new, with a cohort: owners to a code'] = refusedShare(shared.owners, thresholdOf());

    const plain = (await measureLives(neutral, set)).new;
    figures['equal cost, evolved: people let in'] = letInAtEqualCost(lives.new.owners, lives.new.strangers);
    figures['equal cost, neutral: people let in'] = letInAtEqualCost(plain.owners, plain.strangers);
    figures['equal cost, evolved: scripts let in'] = letInAtEqualCost(lives.new.owners, scripts.new.scripts);
    figures['equal cost, neutral: scripts let in'] = letInAtEqualCost(
      plain.owners,
      (await attack('new', {}, neutral)).scripts,
    );
  }
  if (set.accounts.every(PROTOCOLS.published.fits)) {
    for (const [name, matcher] of Object.entries({ keygait: createMatcher(method, 'new'), scaledManhattan })) {
      const found = await runProtocol<unknown>(PROTOCOLS.published, matcher, set);
      figures[`published protocol, ${name}: EER`] = mean(found.map(equalErrorRate));
    }
  }
  return figures;
}

const program = new Command('bench/rhythm-accuracy.ts')
  .argument('<folder>')
  .option('--leave-out <sets...>', 'train a model without these sets, and measure only them')
  .option('--episodes <count>', 'how long each round of that training is', Number, EPISODES)
  .option('--model <file>', 'measure this model, and train none')
  .option('--steps <count>', 'how long a script searches', Number, 600)
  .parse();
const { leaveOut, episodes, model: file, steps } = program.opts();
const { sets, words } = readFolder(program.args[0]!);
const measured = sets.filter(({ name }) => !leaveOut || leaveOut.includes(name));

async function chooseModel(): Promise<CrowdModel> {
  if (file) return readModel(file);
  return leaveOut
    ? buildModel({ sets: sets.filter((set) => !measured.includes(set)), words }, episodes)
    : shippedModel();
}

const model = await chooseModel();
for (const set of measured) {
  const bare = set.device === 'touch' ? [{ ...mapSamples(set, withoutHolds), name: `${set.name}, no holds` }] : [];
  for (const each of [set, ...bare]) {
    const rows = Object.entries(await measure(model, each, steps)).flatMap(([name, share]) =>
      share === null ? [] : [[name, percent(share)]],
    );
    console.log(`${formatTable([[each.name, ''], ...rows])}\n`);
  }
}
