import { type CrowdModel, sourceOf } from './model.js';
import { prepare, repeatsAny } from './prepared.js';
import { normal, type Random, seeded } from './random.js';
import { type Genome, type Scorer, scoreTry } from './scorer.js';
import { clamp } from './statistics.js';
import { SCORE_RANGE, thresholdOf } from './strictness.js';
import { isUsable, listOf, timingsOf } from './timings.js';
import type { Device, Template, Timings, Try, Verdict, VerifyOptions } from './types.js';
import { averageHabit, drawEntry, drawStranger, timingsAt } from './typists.js';

export const MAX_TRIES = 3;
/** Keeps modelled impostors apart from those that any template was evolved on, whose seeds are below it. */
const IMPOSTOR_SEEDS = 2 ** 32;

/**
 * The share of the fitted distance at which an evolved template is tested. That distance is a mean over data sets, and
 * would show under a third of the false accepts on people's own passwords, which is what a site has.
 */
const TESTED_AT: Record<Device, number> = { keyboard: 0.87, touch: 1 };

function poolOf(sum: number, count: number): number {
  return Number.isFinite(sum / count) ? clamp(sum / count, SCORE_RANGE.min, SCORE_RANGE.max) : SCORE_RANGE.min;
}

/** Copies of one stored template are one template, though each was decoded apart. */
function isSame(a: Template, b: Template): boolean {
  if (a === b) return true;
  const newest = b.entries.at(-1)!.timings;
  const isAlike = a.device === b.device && a.length === b.length && a.entries.length === b.entries.length;
  return isAlike && a.entries.at(-1)!.timings.every((ms, j) => ms === newest[j]);
}

/** The mean score of the tries. One that is unusable or a replay fails by itself, and is left out of later pools. */
function pooledScore(model: CrowdModel, tries: readonly Try[]): number {
  const groups: { template: Template; counted: Timings[] }[] = [];
  let isLastVoid = true;
  for (const { template, sample } of listOf(tries)) {
    const timings = timingsOf(sample, template.length);
    const prepared = prepare(model, template);
    isLastVoid = !isUsable(timings) || repeatsAny(timings, prepared.entries, prepared);
    if (isLastVoid) continue;
    const counted = groups.find((group) => isSame(group.template, template))?.counted;
    if (!counted) groups.push({ template, counted: [timings] });
    // Sending one try again adds no evidence.
    else if (!repeatsAny(timings, counted, prepared)) counted.push(timings);
  }
  if (isLastVoid) return SCORE_RANGE.min;

  let sum = 0;
  let count = 0;
  for (const { template, counted } of groups) {
    const { scorer } = prepare(model, template);
    for (let i = 0; i < counted.length; i++, count++) sum += scoreTry(scorer, template, counted[i]!, i > 0);
  }
  return poolOf(sum, count);
}

export function verifyWith(model: CrowdModel, tries: readonly Try[], options: VerifyOptions = {}): Verdict {
  const threshold = thresholdOf(options.strictness, options.browser);
  const score = pooledScore(model, tries);
  return { score, accepted: score > SCORE_RANGE.min && score >= threshold };
}

/** The best pooled score that one person reaches over their tries. */
export function bestPooled(scorer: Scorer, genome: Genome, tries: readonly Timings[]): number {
  let sum = 0;
  let best = SCORE_RANGE.min;
  for (const [i, timings] of tries.entries()) {
    sum += scoreTry(scorer, genome, timings, i > 0);
    best = Math.max(best, poolOf(sum, i + 1));
  }
  return best;
}

export function scoreModelledImpostor(scorer: Scorer, genome: Genome, random: Random, share = 1): number {
  const { model, profile } = scorer;
  const population = model.populations[profile.device];
  const habit = drawStranger(population, profile, share * model.distances[sourceOf(profile)], random);
  return bestPooled(
    scorer,
    genome,
    Array.from({ length: MAX_TRIES }, () => drawEntry(population, habit, random)),
  );
}

export function modelImpostorsWith(
  model: CrowdModel,
  template: Template,
  count: number,
  seed: number,
  attacker: 'person' | 'script' = 'person',
): number[] {
  const { scorer } = prepare(model, template);
  const random = seeded(IMPOSTOR_SEEDS + Math.abs(seed));
  if (attacker === 'script') {
    const average = averageHabit(model.populations[template.device], scorer.profile);
    const forge = (): Timings => timingsAt(average, 0.15 * normal(random));
    return Array.from({ length: count }, () => bestPooled(scorer, template, Array.from({ length: MAX_TRIES }, forge)));
  }
  return Array.from({ length: count }, () =>
    scoreModelledImpostor(scorer, template, random, TESTED_AT[template.device]),
  );
}
