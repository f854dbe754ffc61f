import { KeygaitError } from '../errors.js';
import { type CrowdModel, sourceOf } from './model.js';
import { createTryScorer, prepare } from './prepared.js';
import { seeded } from './random.js';
import { browserOf } from './strictness.js';
import { MAX_TRIES } from './timings.js';
import type { Attacker, Browser, Template } from './types.js';
import { drawEntry, drawStranger } from './typists.js';
import { bestPooled } from './verdict.js';

/** Keeps modelled impostors apart from those that any template was evolved on, whose seeds are below it. */
const IMPOSTOR_SEEDS = 2 ** 32;

export interface ImpostorOptions {
  count: number;
  seed: number;
  browser?: Browser;
  attacker?: Attacker;
}

/**
 * A modelled script is a modelled person who comes nearer to the owner. How near each comes was fitted so that they
 * get in as often as real ones, whose tries are scored with the text.
 */
export function modelImpostorsWith(model: CrowdModel, template: Template, options: ImpostorOptions): number[] {
  const { count, seed, attacker = 'person' } = options;
  if (attacker !== 'person' && attacker !== 'script') {
    throw new KeygaitError('invalid_option', "attacker must be 'person' or 'script'.");
  }
  const browser = browserOf(options.browser);
  const { profile } = prepare(template);
  const population = model.populations[template.device];
  const distance = model.calibrations[browser].distances[attacker][sourceOf(profile)];
  const scoreTries = createTryScorer(model, template, browser);
  const random = seeded(IMPOSTOR_SEEDS + Math.abs(seed));
  return Array.from({ length: count }, () => {
    const habit = drawStranger(population, profile, distance, random);
    return bestPooled(
      scoreTries,
      Array.from({ length: MAX_TRIES }, () => drawEntry(population, habit, random)),
    );
  });
}
