import { KeygaitError } from '../../src/errors.js';
import { COHORT_INPUTS, MIN_COHORT } from '../../src/rhythm/cohort.js';
import type { CrowdModel } from '../../src/rhythm/model.js';
import { pick, seeded } from '../../src/rhythm/random.js';
import type { DataSet } from '../../src/rhythm/recordings.js';
import { calibrate } from './calibrate.js';
import { drawEpisode, type Episode, simulateSteadySet } from './episodes.js';
import { fitPopulation } from './fit-population.js';
import { trainCohortWeights } from './train-cohort.js';
import { trainNetworks } from './train-networks.js';

export const EPISODES = 160_000;
const COHORT_SHARE = 0.15;
const MOST_CALIBRATION_EPISODES = 2000;
const SIMULATED_SHARE = 0.04;

/** Fits a whole crowd model. The same sets give the same model. */
export function buildModel(sets: readonly DataSet[], episodes: number = EPISODES): CrowdModel {
  const keyboard = sets.filter(({ device }) => device === 'keyboard');
  const touch = sets.filter(({ device }) => device === 'touch');
  const crowded = sets.filter(({ accounts }) => accounts.some(({ others }) => others.length > MIN_COHORT));
  if (!keyboard.length || !crowded.length) {
    throw new KeygaitError(
      'invalid_file',
      `Training needs keyboard typing, and a text that over ${MIN_COHORT} people typed.`,
    );
  }
  const random = seeded(1);
  const steady = simulateSteadySet(random);
  const nextEpisode = (): Episode => drawEpisode(random() < SIMULATED_SHARE ? steady : pick(sets, random), random);
  const model: CrowdModel = {
    networks: trainNetworks(nextEpisode, episodes, random),
    cohortWeights: new Float64Array(2 * COHORT_INPUTS + 1),
    populations: {
      keyboard: fitPopulation(keyboard, random),
      touch: fitPopulation(touch.length ? touch : keyboard, random),
    },
    offsets: { keyboard: 0, touch: 0, gapsOnly: 0 },
    lengthSlope: 0,
    distances: { keyboard: 1, touch: 1, gapsOnly: 1 },
  };
  trainCohortWeights(model, () => drawEpisode(pick(crowded, random), random), COHORT_SHARE * episodes, random);
  calibrate(model, sets, { episodes: Math.min(MOST_CALIBRATION_EPISODES, episodes / 10), random });
  return model;
}
