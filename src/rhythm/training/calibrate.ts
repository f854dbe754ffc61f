import { withoutHolds } from '../distortions.js';
import type { CrowdModel, Source } from '../model.js';
import { type Random, seeded } from '../random.js';
import { type DataSet, mapSamples } from '../recordings.js';
import { createScorer, type Genome, type Scorer } from '../scorer.js';
import { mean, quantile } from '../statistics.js';
import { bestPooled, scoreModelledImpostor } from '../verdict.js';
import { drawPlainEpisode } from './episodes.js';

const EPISODES = 1500;
/**
 * The share of strangers and of forgeries that the default threshold may let in on the worst set. They are well
 * under what is promised, since the model has seen these texts and will not have seen a site's.
 */
const STRANGERS_LET_IN: Record<Source, number> = { keyboard: 0.025, touch: 0.015, gapsOnly: 0.02 };
const FORGERIES_LET_IN = 0.05;
const NEUTRAL: Genome = { genes: [], cohort: null };

interface Trial {
  scorers: Scorer[];
  strangers: number[];
  forgeries: number[];
}

function runTrial(model: CrowdModel, set: DataSet, random: Random): Trial {
  const trial: Trial = { scorers: [], strangers: [], forgeries: [] };
  for (let i = 0; i < EPISODES; i++) {
    const { entries, device, attempts } = drawPlainEpisode(set, random);
    const scorer = createScorer(model, entries, device);
    trial.scorers.push(scorer);
    for (const { tries, by } of attempts) {
      (by === 'script' ? trial.forgeries : trial.strangers).push(bestPooled(scorer, NEUTRAL, tries));
    }
  }
  return trial;
}

/** Never 0, so that a ratio of two shares is finite. */
function shareFrom(threshold: number, scores: number[]): number {
  return (scores.filter((score) => score >= threshold).length + 1) / (scores.length + 1);
}

/** Finds by bisection the scatter at which modelled impostors get in as often as real ones, over all the sets. */
function fitScatter(model: CrowdModel, source: Source, trials: Trial[]): void {
  let [low, high] = [0.3, 2];
  for (let pass = 0; pass < 7; pass++) {
    model.scatter[source] = (low + high) / 2;
    const random = seeded(pass);
    const excesses = trials.map(({ scorers, strangers }) => {
      const modelled = scorers.flatMap((scorer) => [0, 1, 2].map(() => scoreModelledImpostor(scorer, NEUTRAL, random)));
      return Math.log(shareFrom(0, modelled) / shareFrom(model.offsets[source], strangers));
    });
    if (mean(excesses) > 0) low = model.scatter[source];
    else high = model.scatter[source];
  }
}

/** Sets the offsets and the scatter of a model whose offsets are 0. With no touch set, keyboards stand in for one. */
export function calibrate(model: CrowdModel, sets: readonly DataSet[], random: Random): void {
  const keyboard = sets.filter(({ device }) => device === 'keyboard');
  const recordedTouch = sets.filter(({ device }) => device === 'touch');
  const touch = recordedTouch.length ? recordedTouch : keyboard.map((set): DataSet => ({ ...set, device: 'touch' }));
  const gapsOnly = touch.map((set) => mapSamples(set, withoutHolds));
  for (const [source, ofSource] of Object.entries({ keyboard, touch, gapsOnly }) as [Source, DataSet[]][]) {
    const trials = ofSource.map((set) => runTrial(model, set, random));
    const thresholds = trials.flatMap(({ strangers, forgeries }) => [
      quantile(strangers, 1 - STRANGERS_LET_IN[source]),
      quantile(forgeries, 1 - FORGERIES_LET_IN),
    ]);
    model.offsets[source] = Math.max(...thresholds);
    fitScatter(model, source, trials);
  }
}
