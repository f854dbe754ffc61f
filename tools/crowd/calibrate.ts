import { withoutHolds } from '../../src/rhythm/distortions.js';
import { type CrowdModel, lengthScale, type Source } from '../../src/rhythm/model.js';
import { type Random, seeded } from '../../src/rhythm/random.js';
import { type DataSet, mapSamples } from '../../src/rhythm/recordings.js';
import { createScorer, type Genome, type Scorer } from '../../src/rhythm/scorer.js';
import { mean, quantile } from '../../src/rhythm/statistics.js';
import { MAX_TIMINGS } from '../../src/rhythm/timings.js';
import type { Timings } from '../../src/rhythm/types.js';
import { bestPooled, scoreModelledImpostor } from '../../src/rhythm/verdict.js';
import { drawPlainEpisode } from './episodes.js';

/**
 * The share of strangers and of forgeries that the default threshold may let in on the worst set. They are well
 * under what is promised, since the model has seen these texts and will not have seen a site's. Touch has the widest
 * margin: with one recorded text, it lets in three times as many of the people that it was not trained on.
 */
const STRANGERS_LET_IN: Record<Source, number> = { keyboard: 0.017, touch: 0.009, gapsOnly: 0.009 };
const FORGERIES_LET_IN: Record<Source, number> = { keyboard: 0.05, touch: 0.025, gapsOnly: 0.025 };
const NEUTRAL: Genome = { genes: [], cohort: null };

/** How many moments to draw from each set, and with what. */
interface Sampling {
  episodes: number;
  random: Random;
}

interface Trial {
  scorers: Scorer[];
  strangers: number[];
  forgeries: number[];
}

function runTrial(model: CrowdModel, set: DataSet, { episodes, random }: Sampling, size = MAX_TIMINGS): Trial {
  const shorten = (all: Timings[]): Timings[] => all.map((timings) => timings.slice(0, size));
  const trial: Trial = { scorers: [], strangers: [], forgeries: [] };
  for (let i = 0; i < episodes; i++) {
    const { entries, device, attempts } = drawPlainEpisode(set, random);
    const scorer = createScorer(model, shorten(entries), device);
    trial.scorers.push(scorer);
    for (const { tries, by } of attempts) {
      (by === 'script' ? trial.forgeries : trial.strangers).push(bestPooled(scorer, NEUTRAL, shorten(tries)));
    }
  }
  return trial;
}

/** Compares each set with itself cut to its first 6 keys, so that the sets' other differences cancel out. */
function fitLengthSlope(model: CrowdModel, sets: readonly DataSet[], sampling: Sampling): number {
  let rise = 0;
  let run = 0;
  for (const set of sets) {
    for (const [size, sign] of [
      [MAX_TIMINGS, 1],
      [11, -1],
    ] as const) {
      const { scorers, strangers } = runTrial(model, set, sampling, size);
      rise += sign * quantile(strangers, 1 - STRANGERS_LET_IN.keyboard);
      run += sign * mean(scorers.map(({ profile }) => lengthScale(profile.used)));
    }
  }
  return run > 0 ? rise / run : 0;
}

/** Never 0, so that a ratio of two shares is finite. */
function shareFrom(threshold: number, scores: number[]): number {
  return (scores.filter((score) => score >= threshold).length + 1) / (scores.length + 1);
}

/** Finds by bisection the distance at which modelled impostors get in as often as real ones, over all the sets. */
function fitDistance(model: CrowdModel, source: Source, trials: Trial[]): void {
  let [low, high] = [0.3, 1.3];
  for (let pass = 0; pass < 6; pass++) {
    model.distances[source] = (low + high) / 2;
    const random = seeded(pass);
    const excesses = trials.map(({ scorers, strangers }) => {
      const modelled = scorers.flatMap((scorer) => [0, 1, 2].map(() => scoreModelledImpostor(scorer, NEUTRAL, random)));
      return Math.log(shareFrom(0, modelled) / shareFrom(model.offsets[source], strangers));
    });
    if (mean(excesses) > 0) low = model.distances[source];
    else high = model.distances[source];
  }
}

/** Sets the offsets, their slope and the distances of a model that has none. With no touch set, keyboards stand in for one. */
export function calibrate(model: CrowdModel, sets: readonly DataSet[], sampling: Sampling): void {
  const keyboard = sets.filter(({ device }) => device === 'keyboard');
  const recordedTouch = sets.filter(({ device }) => device === 'touch');
  const touch = recordedTouch.length ? recordedTouch : keyboard.map((set): DataSet => ({ ...set, device: 'touch' }));
  model.lengthSlope = fitLengthSlope(model, keyboard, sampling);
  const gapsOnly = touch.map((set) => mapSamples(set, withoutHolds));
  for (const [source, ofSource] of Object.entries({ keyboard, touch, gapsOnly }) as [Source, DataSet[]][]) {
    const trials = ofSource.map((set) => runTrial(model, set, sampling));
    const thresholds = trials.flatMap(({ strangers, forgeries }) => [
      quantile(strangers, 1 - STRANGERS_LET_IN[source]),
      quantile(forgeries, 1 - FORGERIES_LET_IN[source]),
    ]);
    model.offsets[source] = Math.max(...thresholds);
    fitDistance(model, source, trials);
  }
}
