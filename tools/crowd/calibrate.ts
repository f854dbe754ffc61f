import { withoutHolds } from '../../src/evaluate/rhythm/distortions.js';
import { type DataSet, mapSamples } from '../../src/evaluate/rhythm/recordings.js';
import { attackByScript } from '../../src/evaluate/rhythm/script-attack.js';
import { GENERATIONS } from '../../src/rhythm/genetic.js';
import { modelImpostorsWith } from '../../src/rhythm/impostors.js';
import { type CrowdModel, lengthScale, type Source } from '../../src/rhythm/model.js';
import { BROWSERS } from '../../src/rhythm/network.js';
import { prepare } from '../../src/rhythm/prepared.js';
import { mean, quantile } from '../../src/rhythm/statistics.js';
import { thresholdOf } from '../../src/rhythm/strictness.js';
import { lengthOf } from '../../src/rhythm/timings.js';
import type { Attacker, Browser, Sample, Template } from '../../src/rhythm/types.js';
import { keysOf, tellingShare } from '../../src/rhythm/typical.js';
import { measureLives, thinned } from './measure.js';

/**
 * The share of each attacker that the default threshold may let in on the worst set. They are under what is promised,
 * since the model has seen these people and will not have seen a site's.
 */
const LET_IN: Record<Browser, Record<Attacker, number>> = {
  known: { person: 0.042, script: 1 },
  new: { person: 0.006, script: 0.02 },
};
/** Knowing the text lifts owners' scores by about this. It is taken off again, to spend the gain on stopping scripts. */
const TEXT_OFFSET = 0.75;
/**
 * On short texts and on touch screens, scripts did better against a model that had not seen the text than these shares
 * allow for. So a new browser asks for this many points more on each.
 */
const UNSEEN_TEXT_MARGIN = 0.75;
const SHORT_KEYS = 6;
const SCRIPT_STEPS = 120;
/** Where the script aims before there is a threshold: near where the networks' own scores will put it. */
const UNCALIBRATED_AIM: Record<Browser, number> = { known: 0, new: 2 };

/** The attackers' scores on one set, before any offset. */
interface Trial {
  scores: Record<Browser, Record<Attacker, number[]>>;
  templates: Template[];
  tellingShare: number;
}

async function runTrial(model: CrowdModel, set: DataSet, steps: number): Promise<Trial> {
  const method = { model, generations: GENERATIONS };
  const lives = await measureLives(method, set);
  const scoresIn = async (browser: Browser): Promise<Record<Attacker, number[]>> => {
    const attack = { browser, hasCohort: false, steps, seed: 1, threshold: UNCALIBRATED_AIM[browser] };
    return { person: lives[browser].strangers, script: (await attackByScript(method, set, attack)).scripts };
  };
  return {
    scores: { known: await scoresIn('known'), new: await scoresIn('new') },
    templates: thinned(lives.templates, 150),
    tellingShare: mean(set.accounts.map(({ text, own }) => tellingShare(keysOf(text, lengthOf(own[0])), set.device))),
  };
}

/** The first keys and entries of a set. Its texts no longer fit, and are left unused. */
function shortened(set: DataSet, keys: number): DataSet {
  const cut = mapSamples(set, ({ hold, gap }: Sample) => ({ hold: hold.slice(0, keys), gap: gap.slice(0, keys - 1) }));
  return { ...cut, accounts: cut.accounts.map((each) => ({ ...each, text: undefined, own: each.own.slice(0, 40) })) };
}

/** Compares each set with itself cut to a few keys, so that the sets' other differences cancel out. */
async function fitLengthSlopes(model: CrowdModel, sets: readonly DataSet[]): Promise<void> {
  const rises = { known: 0, new: 0 };
  let run = 0;
  for (const set of sets) {
    for (const keys of [SHORT_KEYS, 11]) {
      const sign = keys === SHORT_KEYS ? -1 : 1;
      const lives = await measureLives({ model, generations: 0 }, shortened(set, keys));
      for (const each of BROWSERS) rises[each] += sign * quantile(lives[each].strangers, 1 - LET_IN[each].person);
      run += sign * mean(lives.templates.map((template) => lengthScale(prepare(template).profile.used)));
    }
  }
  // A short text is never made easier.
  for (const each of BROWSERS) model.calibrations[each].lengthSlope = run > 0 ? Math.min(0, rises[each] / run) : 0;
}

/** The lowest offset that keeps both attackers to their shares. */
function offsetFor({ scores }: Trial, browser: Browser): number {
  const cuts = (['person', 'script'] as const)
    .filter((attacker) => scores[browser][attacker].length > 0)
    .map((attacker) => quantile(scores[browser][attacker], 1 - LET_IN[browser][attacker]));
  return Math.max(...cuts) - thresholdOf('balanced', browser);
}

/** Pooled over the threshold and a point to each side, since few get in at it. Never 0, so that its log is finite. */
function shareNear(threshold: number, scores: number[]): number {
  const counts = [-1, 0, 1].map((shift) => scores.filter((score) => score >= threshold + shift).length);
  return (mean(counts) + 0.5) / scores.length;
}

/** Finds by bisection the distance at which modelled attackers get in as often as real ones, over all the sets. */
function fitDistance(model: CrowdModel, browser: Browser, attacker: Attacker, source: Source, all: Trial[]): void {
  const { distances, offsets, textOffset } = model.calibrations[browser];
  const trials = all.filter(({ scores }) => scores[browser][attacker].length > 0);
  const threshold = thresholdOf('balanced', browser);
  let [low, high] = [0.2, 1.4];
  for (let pass = 0; pass < 6 && trials.length; pass++) {
    distances[attacker][source] = (low + high) / 2;
    const excesses = trials.map(({ templates, scores, tellingShare }) => {
      const modelled = templates.flatMap((template, seed) =>
        modelImpostorsWith(model, template, { count: 8, seed, browser, attacker }),
      );
      const offset = offsets[source] + textOffset * tellingShare;
      return Math.log(shareNear(threshold, modelled) / shareNear(threshold + offset, scores[browser][attacker]));
    });
    if (mean(excesses) > 0) low = distances[attacker][source];
    else high = distances[attacker][source];
  }
}

/** Sets the calibrations of a model that has none. With no touch set, keyboards stand in for one. */
export async function calibrate(model: CrowdModel, sets: readonly DataSet[], steps = SCRIPT_STEPS): Promise<void> {
  const keyboard = sets.filter(({ device }) => device === 'keyboard');
  const recordedTouch = sets.filter(({ device }) => device === 'touch');
  const touch = recordedTouch.length ? recordedTouch : keyboard.map((set): DataSet => ({ ...set, device: 'touch' }));
  const gapsOnly = touch.map((set) => mapSamples(set, withoutHolds));
  await fitLengthSlopes(model, keyboard);
  const trials: Record<Source, Trial[]> = { keyboard: [], touch: [], gapsOnly: [] };
  for (const [source, ofSource] of Object.entries({ keyboard, touch, gapsOnly }) as [Source, DataSet[]][]) {
    for (const set of ofSource) trials[source].push(await runTrial(model, set, steps));
  }
  model.calibrations.new.textOffset = TEXT_OFFSET;
  for (const browser of BROWSERS) {
    for (const [source, ofSource] of Object.entries(trials) as [Source, Trial[]][]) {
      model.calibrations[browser].offsets[source] = Math.max(...ofSource.map((trial) => offsetFor(trial, browser)));
      for (const attacker of ['person', 'script'] as const) fitDistance(model, browser, attacker, source, ofSource);
    }
  }
  model.calibrations.new.shortOffset = UNSEEN_TEXT_MARGIN;
  model.calibrations.new.offsets.touch += UNSEEN_TEXT_MARGIN;
}
