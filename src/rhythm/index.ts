/**
 * Typing rhythm: samples in, template or verdict out.
 *
 * @example
 * import { enrol, learn, verify } from 'keygait/rhythm';
 *
 * let template = await enrol(fourSamples);
 * const { accepted } = verify(template, [sample], { text: password, browser });
 * if (accepted && browser === 'known') template = await learn(template, [sample]);
 */
import { readTemplate, writeTemplate } from './codec.js';
import { GENERATIONS } from './genetic.js';
import { type ImpostorOptions, modelImpostorsWith } from './impostors.js';
import { type EnrolOptions, enrolWith, forgetWith, learnWith, type Method, refreshWith } from './lifecycle.js';
import { shippedModel } from './model.js';
import { prepare } from './prepared.js';
import { seeded } from './random.js';
import { isCopy } from './replay.js';
import { areAlike } from './steadiness.js';
import { thresholdOf } from './strictness.js';
import { checkLength, deviceOf, HOLD, hasHalf, isUsable, lengthOf, listOf, sampleOf, timingsOf } from './timings.js';
import { holdsRhythm } from './typed.js';
import type { Device, Sample, Template, Try, Verdict, VerifyOptions } from './types.js';
import { drawEntry, drawHabit } from './typists.js';
import { verifyWith } from './verdict.js';

export { MAX_COHORT, MIN_COHORT } from './cohort.js';
export type { ImpostorOptions } from './impostors.js';
export type { EnrolOptions } from './lifecycle.js';
export { SCORE_RANGE, STRICTNESS, strictnessValue, thresholdOf } from './strictness.js';
export { MAX_TRIES } from './timings.js';
export type {
  Attacker,
  Browser,
  Device,
  Preset,
  Sample,
  Strictness,
  Template,
  Try,
  Verdict,
  VerifyOptions,
} from './types.js';

/** Whether a site gives touch screens templates unless told not to. Their rates are in docs/research/rhythm-accuracy.md. */
export const TOUCH_BY_DEFAULT: boolean = true;

/** A try came close if it is within this many points of a known browser's default threshold. */
const NEAR_MISS = 0.5;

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
export async function learn(
  template: Template,
  samples: Sample[],
  options: { tag?: number; text?: string } = {},
): Promise<Template> {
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
 * A template without the entries that were learned under `tag` or any higher one.
 *
 * @example
 * template = await forgetSince(template, reportedAttemptId);
 */
export async function forgetSince(template: Template, tag: number): Promise<Template> {
  return forgetWith(shippedMethod(), template, tag, Number.POSITIVE_INFINITY);
}

/**
 * Evolves a template again, against a new cohort. With fewer than 10 usable samples it keeps its old one.
 *
 * @example
 * template = await refresh(template, { cohort: otherUsersSamples });
 */
export async function refresh(
  template: Template,
  options: { cohort: Sample[]; seed?: number; text?: string },
): Promise<Template> {
  return refreshWith(shippedMethod(), template, options.cohort, options.seed);
}

/**
 * Pools the tries of one sign-in, oldest first, each against the template of its own text and device.
 *
 * @example
 * verifyTries([{ template: password, sample: first }, { template: phrase, sample: second }]).accepted;
 */
export function verifyTries(tries: Try[], options: VerifyOptions = {}): Verdict {
  return verifyWith(shippedModel(), tries, options);
}

/**
 * Pools the tries of one sign-in so far, oldest first. Pass the `text`: in a new browser it keeps more scripts out.
 *
 * @example
 * const { score, accepted } = verify(template, [first, second], { text: password, browser: 'known' });
 */
export function verify(
  template: Template,
  samples: Sample[],
  options: VerifyOptions & { text?: string } = {},
): Verdict {
  return verifyTries(
    listOf(samples).map((sample) => ({ template, sample, text: options.text })),
    options,
  );
}

/**
 * Whether a try that missed is near enough to the owner's rhythm to be learned, once they have given a strong proof.
 * Learn a sign-in's misses only if all came close: someone else often has one lucky try.
 *
 * @example
 * if (missed.every((sample) => cameClose(template, sample))) template = await learn(template, missed);
 */
export function cameClose(template: Template, sample: Sample, options: { text?: string } = {}): boolean {
  return (
    verify(template, [sample], { ...options, browser: 'known' }).score >= thresholdOf('balanced', 'known') - NEAR_MISS
  );
}

/**
 * False for an entry that a program made, such as a password manager's Auto-Type, or that a timer too coarse to judge
 * measured. Treat it as a password that was filled in.
 *
 * @example
 * if (!isTyped(sample, { device })) askForAnotherFactor();
 */
export function isTyped(sample: Sample, options: { device?: Device } = {}): boolean {
  return holdsRhythm(timingsOf(sample, lengthOf(sample)), deviceOf(options.device));
}

/**
 * Whether enrolment entries are alike enough to make a template that keeps other people out.
 *
 * @example
 * if (samples.length >= 4 && isSteady(samples, { text })) template = await enrol(samples, { text });
 */
export function isSteady(samples: Sample[], options: { device?: Device; text?: string } = {}): boolean {
  const length = lengthOf(listOf(samples)[0]);
  const device = deviceOf(options.device);
  const entries = samples.map((sample) => timingsOf(sample, length));
  const usable = entries.filter((timings) => isUsable(timings) && holdsRhythm(timings, device));
  return areAlike(shippedModel(), usable, length, device);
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
): 'too_few_timings' | 'not_typed' | 'duplicate' | undefined {
  const length = lengthOf(sample);
  const timings = timingsOf(sample, length);
  const lacksHolds = deviceOf(options.device) === 'keyboard' && !hasHalf(timings, HOLD);
  if (lacksHolds || !isUsable(timings)) return 'too_few_timings';
  if (!isTyped(sample, options)) return 'not_typed';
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
  prepare(template);
  return template;
}

/**
 * For each of `count` modelled impostors that the template was not evolved on, their best pooled score in 3 tries.
 * Compare the scores with the threshold of the same `browser`.
 *
 * @example
 * const far = modelImpostors(template, { count: 200, seed: 1 }).filter((score) => score >= thresholdOf()).length / 200;
 */
export function modelImpostors(template: Template, options: ImpostorOptions): number[] {
  return modelImpostorsWith(shippedModel(), template, options);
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
