import { COHORT_INPUTS, MIN_COHORT, summariseCohort } from '../../src/rhythm/cohort.js';
import type { CrowdModel } from '../../src/rhythm/model.js';
import { normal, pick, type Random } from '../../src/rhythm/random.js';
import { createScorer, readCohortInputs, readDoubt, readMatch } from '../../src/rhythm/scorer.js';
import { logistic, softplus } from '../../src/rhythm/statistics.js';
import { fromLog, MISSING, toLog } from '../../src/rhythm/timings.js';
import type { Timings } from '../../src/rhythm/types.js';
import type { Episode } from './episodes.js';
import { lossSlopes } from './loss.js';
import { createOptimiser } from './optimiser.js';

const EPISODES_A_STEP = 20;
const PEAK_RATE = 0.03;
const WEIGHT_DECAY = 0.01;
/** The share of cohorts that are fakes, so that the weights do not turn on the owner when one is. */
const FAKE_SHARE = 0.1;

/** Copies of one entry, perhaps made absurd first. */
function fakeCohort(cohort: Timings[], random: Random): Timings[] {
  const slower = pick([0, 1], random) * normal(random);
  const scatter = pick([0, 0.5], random);
  const fake = pick(cohort, random).map((ms) =>
    ms === MISSING ? ms : fromLog(toLog(ms) + slower + scatter * normal(random)),
  );
  return cohort.map(() => fake);
}

function study(model: CrowdModel, episode: Episode, slopes: Float64Array, random: Random): void {
  const cohort = episode.drawCohort();
  const scorer = createScorer(model, episode.entries, episode.device);
  const { used, columns } = scorer.profile;
  if (cohort.length < MIN_COHORT || !used) return;
  const summary = summariseCohort(random() < FAKE_SHARE ? fakeCohort(cohort, random) : cohort);
  for (const attempt of episode.attempts) {
    const tries = attempt.tries.map((timings, i) => ({
      match: readMatch(scorer, timings, i > 0).neutral,
      doubt: readDoubt(scorer, summary).neutral,
      inputs: readCohortInputs(scorer, summary).slice(0, columns.length * COHORT_INPUTS),
    }));
    const scores = tries.map(({ match, doubt }) => match - softplus(doubt));
    for (const [i, scoreSlope] of lossSlopes(scores, attempt).entries()) {
      const { doubt, inputs } = tries[i]!;
      const slope = -scoreSlope * logistic(doubt);
      // Rows alternate between holds and gaps, as the weights do.
      for (let at = 0; at < inputs.length; at++)
        slopes[at % (2 * COHORT_INPUTS)]! += (slope * inputs[at]!) / Math.sqrt(used);
      slopes[2 * COHORT_INPUTS]! += slope;
    }
  }
}

/** Fits `model.cohortWeights` in place, on top of the model's networks. */
export function trainCohortWeights(
  model: CrowdModel,
  nextEpisode: () => Episode,
  episodes: number,
  random: Random,
): void {
  const slopes = new Float64Array(model.cohortWeights.length);
  const step = createOptimiser([{ values: model.cohortWeights, slopes }], PEAK_RATE, WEIGHT_DECAY);
  for (let done = 1; done <= episodes; done++) {
    study(model, nextEpisode(), slopes, random);
    if (done % EPISODES_A_STEP === 0) step(done / episodes);
  }
}
