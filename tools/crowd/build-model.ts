import { KeygaitError } from '../../src/errors.js';
import type { DataSet, Row } from '../../src/evaluate/rhythm/recordings.js';
import { blankModel, type CrowdModel, formatModel, parseModel } from '../../src/rhythm/model.js';
import type { Networks } from '../../src/rhythm/network.js';
import { pick, type Random, seeded } from '../../src/rhythm/random.js';
import { calibrate } from './calibrate.js';
import { drawEpisode, simulateSteadySet } from './episodes.js';
import { fitPopulation } from './fit-population.js';
import { fitTextModel } from './fit-text.js';
import { trainNetworks } from './train-networks.js';

/** The length of each of three rounds: one on all sets, and from its result one for each device. */
export const EPISODES = 140_000;
/** In a device's round, this share of episodes is of that device alone. */
const FAVOURED_SHARE = 0.7;
const SIMULATED_SHARE = 0.04;

/** What a model is fitted on: people's entries of fixed texts, and single words cut from prose. */
export interface TrainingData {
  sets: readonly DataSet[];
  words: readonly Row[];
}

/** Draws sets by the root of their number of entries, so that a small one is neither ignored nor learned by heart. */
function createSetPicker(sets: readonly DataSet[], random: Random): () => DataSet {
  const tickets = sets.flatMap((set) => {
    const entries = set.accounts.reduce((sum, { own }) => sum + own.length, 0);
    return Array<DataSet>(Math.ceil(Math.sqrt(Math.min(entries, 5000)))).fill(set);
  });
  return (): DataSet => pick(tickets, random);
}

/** Fits all of a crowd model but its calibration. The same data gives the same model. */
export function trainModel({ sets, words }: TrainingData, episodes: number = EPISODES): CrowdModel {
  const keyboard = sets.filter(({ device }) => device === 'keyboard');
  const touch = sets.filter(({ device }) => device === 'touch');
  if (!keyboard.length) throw new KeygaitError('invalid_file', 'Training needs typing from keyboards.');
  const random = seeded(1);
  const text = fitTextModel(words, sets);
  const steady = [simulateSteadySet('keyboard', random), simulateSteadySet('touch', random)];
  const train = (favoured: readonly DataSet[], start?: Networks): Networks => {
    const [pickAny, pickFavoured] = [createSetPicker(sets, random), createSetPicker(favoured, random)];
    const pickSet = (): DataSet => {
      if (random() < SIMULATED_SHARE) return pick(steady, random);
      return favoured.length && random() < FAVOURED_SHARE ? pickFavoured() : pickAny();
    };
    return trainNetworks(() => drawEpisode(pickSet(), text, random), episodes, random, start);
  };
  const shared = train([]);
  return {
    ...blankModel(),
    networks: { keyboard: train(keyboard, shared), touch: train(touch, shared) },
    text,
    populations: {
      keyboard: fitPopulation(keyboard, random),
      touch: fitPopulation(touch.length ? touch : keyboard, random),
    },
  };
}

/** Fits a whole crowd model. The same data gives the same model. */
export async function buildModel(data: TrainingData, episodes: number = EPISODES): Promise<CrowdModel> {
  // Rounded as it will be stored, so that what is calibrated is what ships.
  const model = parseModel(formatModel(trainModel(data, episodes)));
  await calibrate(model, data.sets);
  return model;
}
