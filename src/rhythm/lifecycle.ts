import { KeygaitError } from '../errors.js';
import { capacityFor, FITNESS_STEPS, withCurrentGenes } from './codec.js';
import { MAX_COHORT, MIN_COHORT, summariseCohort } from './cohort.js';
import { type Breeding, evolveAgainstCohort, evolveAgainstCrowd } from './evolution.js';
import type { CrowdModel } from './model.js';
import { type Pace, startPace } from './pace.js';
import { prepare, repeatsAny } from './prepared.js';
import { seeded } from './random.js';
import { geneCount } from './scorer.js';
import { deviceOf, isUsable, lengthOf, listOf, timingCount, timingsOf } from './timings.js';
import { holdsRhythm } from './typed.js';
import type { Device, KeptEntry, Sample, Template, Timings } from './types.js';
import { estimateTypical, typicalOfCohort } from './typical.js';

/** `learn` evolves again once this share of the entries is new. In between, the profile alone follows the owner. */
const EVOLVE_AT_SHARE = 1 / 3;
const TAG_LIMIT = 2 ** 48;

/** How templates are made. Only evaluations use anything but the shipped model and every generation. */
export interface Method {
  model: CrowdModel;
  /** 0 leaves every gene neutral. */
  generations: number;
}

export interface EnrolOptions {
  device?: Device;
  /** What was typed. Nothing in a template depends on it, so that a stored one cannot be used to guess it. */
  text?: string;
  /** Other people's samples of the same text. */
  cohort?: Sample[];
  seed?: number;
}

/** The share of the neutral genes' loss that each generation had removed. Raw fitness would tell the text's length. */
function gainsOf(fitness: number[]): number[] {
  return fitness.map((each) => Math.round(FITNESS_STEPS * (1 - each / fitness[0]!)) / FITNESS_STEPS || 0);
}

function seedOf(seed: number): number {
  if (Number.isFinite(seed)) return seed >>> 0;
  throw new KeygaitError('invalid_option', 'seed must be a number.');
}

function checkTag(tag: number): void {
  if (!Number.isInteger(tag) || tag < 1 || tag >= TAG_LIMIT) {
    throw new KeygaitError('invalid_option', 'tag must be a positive integer below 2^48.');
  }
}

async function usableTimings(
  samples: Sample[],
  { length, device }: Pick<Template, 'length' | 'device'>,
  pace: Pace,
): Promise<Timings[]> {
  const usable: Timings[] = [];
  for (const sample of listOf(samples)) {
    const timings = timingsOf(sample, length);
    if (isUsable(timings) && holdsRhythm(timings, device)) usable.push(timings);
    await pace();
  }
  return usable;
}

function breedingOf({ model, generations }: Method, template: Template, pace: Pace): Breeding {
  const { profile, entries } = prepare(template);
  const typical = estimateTypical(model.text, undefined, template.length, template.device);
  return { model, profile, entries, typical, generations, random: seeded(template.seed), pace };
}

async function evolved(method: Method, template: Template, pace: Pace): Promise<Template> {
  if (!method.generations) return { ...template, unevolved: 0 };
  const { genes, fitness } = await evolveAgainstCrowd(breedingOf(method, template, pace));
  return {
    ...withCurrentGenes(template),
    genes,
    fitness: gainsOf(fitness),
    seed: (template.seed + 1) >>> 0,
    unevolved: 0,
  };
}

/** The cohort has genes of its own, and no say in the others. */
async function withCohort(method: Method, template: Template, samples: Sample[], pace: Pace): Promise<Template> {
  const usable = await usableTimings(samples, template, pace);
  if (usable.length < MIN_COHORT) return template;
  const cohort = usable.slice(-MAX_COHORT);
  const summary = summariseCohort(cohort);
  if (!method.generations) return { ...template, cohort: { ...summary, genes: [] } };
  await pace();
  const breeding = breedingOf(method, template, pace);
  const typical = typicalOfCohort(summary, breeding.typical);
  const { genes } = await evolveAgainstCohort({ ...breeding, typical }, template.genes, cohort);
  return { ...template, cohort: { ...summary, genes } };
}

export async function enrolWith(method: Method, samples: Sample[], options: EnrolOptions): Promise<Template> {
  const pace = startPace();
  const length = lengthOf(listOf(samples)[0]);
  const size = timingCount(length);
  const device = deviceOf(options.device);
  const usable = await usableTimings(samples, { length, device }, pace);
  if (!usable.length)
    throw new KeygaitError('invalid_sample', 'No entry was typed by hand with enough timings to enrol from.');
  const start: Template = {
    device,
    length,
    fitness: [],
    entries: usable.slice(-capacityFor(size)).map((timings) => ({ timings, tag: 0 })),
    genes: Array(geneCount(size)).fill(0),
    cohort: null,
    seed: seedOf(options.seed ?? 0),
    unevolved: 0,
  };
  return withCohort(method, await evolved(method, start, pace), options.cohort ?? [], pace);
}

export async function learnWith(
  method: Method,
  template: Template,
  samples: Sample[],
  tag?: number,
): Promise<Template> {
  if (tag !== undefined) checkTag(tag);
  const pace = startPace();
  const prepared = prepare(template);
  const capacity = capacityFor(timingCount(template.length));
  const fresh: Timings[] = [];
  for (const timings of (await usableTimings(samples, template, pace)).slice(-capacity)) {
    if (!repeatsAny(timings, prepared.entries, prepared) && !repeatsAny(timings, fresh, prepared)) fresh.push(timings);
    await pace();
  }
  if (!fresh.length) return template;
  const added = fresh.map((timings): KeptEntry => ({ timings, tag: tag ?? 0 }));
  const entries = [...template.entries, ...added].slice(-capacity);
  const current = withCurrentGenes(template);
  const grown = { ...current, entries, unevolved: current.unevolved + fresh.length };
  prepare(grown);
  return grown.unevolved < EVOLVE_AT_SHARE * entries.length ? grown : evolved(method, grown, pace);
}

/** Takes out the entries whose tags are from `tag` to `lastTag`. */
export async function forgetWith(
  method: Method,
  template: Template,
  tag: number,
  lastTag: number = tag,
): Promise<Template> {
  checkTag(tag);
  const entries = template.entries.filter((entry) => entry.tag < tag || entry.tag > lastTag);
  if (entries.length === template.entries.length || !entries.length) return template;
  return evolved(method, { ...template, entries }, startPace());
}

export async function refreshWith(
  method: Method,
  template: Template,
  cohort: Sample[],
  seed?: number,
): Promise<Template> {
  const pace = startPace();
  const start = { ...template, seed: seedOf(seed ?? template.seed) };
  return withCohort(method, await evolved(method, start, pace), cohort, pace);
}
