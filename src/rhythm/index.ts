/**
 * Typing rhythm: samples in, template or verdict out.
 *
 * @example
 * import { enrol, learn, verify } from 'keygait/rhythm';
 *
 * let template = await enrol(eightSamples);
 * if (verify(template, [sample]).accepted) template = await learn(template, [sample]);
 */
import { readTemplate, writeTemplate } from './codec.js';
import { GENERATIONS } from './genetic.js';
import { type EnrolOptions, enrolWith, forgetWith, learnWith, type Method, refreshWith } from './lifecycle.js';
import { shippedModel } from './model.js';
import { prepare } from './prepared.js';
import { seeded } from './random.js';
import { isCopy } from './replay.js';
import { checkLength, deviceOf, HOLD, hasHalf, isUsable, lengthOf, listOf, sampleOf, timingsOf } from './timings.js';
import type { Device, Sample, Strictness, Template, Try, Verdict } from './types.js';
import { drawEntry, drawHabit } from './typists.js';
import { modelImpostorsWith, verifyWith } from './verdict.js';

export type { EnrolOptions } from './lifecycle.js';
export { SCORE_RANGE, STRICTNESS, thresholdOf } from './strictness.js';
export type { Device, Preset, Sample, Strictness, Template, Try, Verdict } from './types.js';

/** Whether touch screens hold the impostor and forgery rates, with holds and without. See docs/research/rhythm-accuracy.md. */
export const TOUCH_BY_DEFAULT: boolean = true;

function shippedMethod(): Method {
  return { model: shippedModel(), generations: GENERATIONS };
}

/**
 * Evolves a template from an owner's entries of one text, oldest first. The same input gives the same template.
 *
 * @example
 * const template = await enrol(samples, { device: 'touch' });
 */
export async function enrol(samples: Sample[], options: EnrolOptions = {}): Promise<Template> {
  return enrolWith(shippedMethod(), samples, options);
}

/**
 * A template that also knows these entries. Replays and unusable entries are skipped. Pass only entries of a sign-in
 * that was completed; `tag` lets `forget` take them out again.
 *
 * @example
 * template = await learn(template, tries, { tag: attemptId });
 */
export async function learn(template: Template, samples: Sample[], options: { tag?: number } = {}): Promise<Template> {
  return learnWith(shippedMethod(), template, samples, options.tag);
}

/**
 * A template without the entries that were learned under `tag`. It is unchanged if it has none, or nothing else.
 *
 * @example
 * template = await forget(template, attemptId);
 */
export async function forget(template: Template, tag: number): Promise<Template> {
  return forgetWith(shippedMethod(), template, tag);
}

/**
 * Evolves a template again, against a new cohort. With fewer than 10 usable samples it keeps its old one.
 *
 * @example
 * template = await refresh(template, { cohort: otherUsersSamples });
 */
export async function refresh(template: Template, options: { cohort: Sample[]; seed?: number }): Promise<Template> {
  return refreshWith(shippedMethod(), template, options.cohort, options.seed);
}

/**
 * Pools the tries of one sign-in, oldest first, each against the template of its own text and device.
 *
 * @example
 * verifyTries([{ template: password, sample: first }, { template: phrase, sample: second }]).accepted;
 */
export function verifyTries(tries: Try[], options: { strictness?: Strictness } = {}): Verdict {
  return verifyWith(shippedModel(), tries, options.strictness);
}

/**
 * Pools the tries of one sign-in so far, oldest first.
 *
 * @example
 * const { score, accepted } = verify(template, [first, second], { strictness: 'strict' });
 */
export function verify(template: Template, samples: Sample[], options: { strictness?: Strictness } = {}): Verdict {
  return verifyTries(
    listOf(samples).map((sample) => ({ template, sample })),
    options,
  );
}

/**
 * Why an entry cannot be used for enrolment after the `earlier` ones, if it cannot.
 *
 * @example
 * if (!entryProblem(sample, samples)) samples.push(sample);
 */
export function entryProblem(
  sample: Sample,
  earlier: Sample[],
  options: { device?: Device } = {},
): 'too_few_timings' | 'duplicate' | undefined {
  const length = lengthOf(sample);
  const timings = timingsOf(sample, length);
  const lacksHolds = deviceOf(options.device) === 'keyboard' && !hasHalf(timings, HOLD);
  if (lacksHolds || !isUsable(timings)) return 'too_few_timings';
  return listOf(earlier).some((other) => isCopy(timings, timingsOf(other, length), 0)) ? 'duplicate' : undefined;
}

/**
 * A template as 8,000 bytes, whatever its text's length. They hold timings, so seal them before they are stored.
 *
 * @example
 * const stored = seal(encodeTemplate(template));
 */
export function encodeTemplate(template: Template): Uint8Array {
  return writeTemplate(template);
}

/**
 * The template that was encoded, ready to verify. Throws `damaged_template` for any other bytes.
 *
 * @example
 * const template = decodeTemplate(unseal(stored));
 */
export function decodeTemplate(bytes: Uint8Array): Template {
  const template = readTemplate(bytes);
  prepare(shippedModel(), template);
  return template;
}

/**
 * For each of `count` modelled impostors that the template was not evolved on, their best pooled score in 3 tries.
 *
 * @example
 * const far = modelImpostors(template, { count: 200, seed: 1 }).filter((score) => score >= thresholdOf()).length / 200;
 */
export function modelImpostors(template: Template, options: { count: number; seed: number }): number[] {
  return modelImpostorsWith(shippedModel(), template, options.count, options.seed);
}

/**
 * A simulated person, drawn from the crowd model. Each call of the result is another of their entries.
 *
 * @example
 * const type = simulateTypist(12, { seed: 7 });
 * const template = await enrol(Array.from({ length: 8 }, type));
 */
export function simulateTypist(length: number, options: { seed: number; device?: Device }): () => Sample {
  const population = shippedModel().populations[deviceOf(options.device)];
  const random = seeded(options.seed);
  const habit = drawHabit(population, 2 * checkLength(length) - 1, random);
  return (): Sample => sampleOf(drawEntry(population, habit, random));
}
