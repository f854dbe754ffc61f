import { KeygaitError } from '../errors.js';
import { normal, type Random, seeded } from './random.js';
import { SCORE_RANGE, thresholdOf } from './strictness.js';
import type { Device, KeptEntry, Sample, Strictness, Template, Verdict } from './types.js';

export { SCORE_RANGE, STRICTNESS, thresholdOf } from './strictness.js';
export type { Device, Preset, Sample, Strictness, Template, Verdict } from './types.js';

export const TOUCH_BY_DEFAULT: boolean = false;

const KEYS = 32;
const KEPT = 40;
const SIZE = 8000;
const LEVEL = [4.43, 5.35];
const OWNER = [0.15, 0.19];
const CROWD = [0.24, 0.34];

function timingsOf(sample: Sample, length: number): number[] {
  const isTiming = (ms: unknown): boolean => ms === null || (typeof ms === 'number' && ms >= 0 && ms <= 60_000);
  const fits = (list: unknown, count: number): boolean =>
    Array.isArray(list) && list.length === count && list.every(isTiming);
  if (!(length >= 1 && length <= 256) || !fits(sample?.hold, length) || !fits(sample.gap, length - 1)) {
    throw new KeygaitError('invalid_sample', 'A sample needs a hold for each character and a gap between each two.');
  }
  return Array.from({ length: 2 * Math.min(length, KEYS) - 1 }, (_, j) =>
    Math.round((j % 2 ? sample.gap[j >> 1] : sample.hold[j >> 1]) ?? Number.NaN),
  );
}

const logOf = (ms: number, j: number): number => Math.log(j % 2 ? ms + 20 : Math.max(ms, 10));
const msOf = (log: number, j: number): number => Math.max(0, Math.round(Math.exp(log) - (j % 2) * 20));
const known = (timings: readonly number[]): number => timings.filter((ms) => !Number.isNaN(ms)).length;
const tooFew = (timings: readonly number[]): boolean => known(timings) < Math.max(1, Math.floor(timings.length / 3));

function repeats(timings: readonly number[], earlier: readonly number[]): boolean {
  const differences = timings.map((ms, j) => Math.abs(ms - earlier[j]!)).filter((d) => !Number.isNaN(d));
  return differences.length > 4 && differences.every((d) => d <= 2);
}

interface Timing {
  centre: number;
  spread: number;
  crowd: number;
}

function fit(entries: readonly KeptEntry[]): Timing[] {
  const own = entries[0]!.timings.map((_, j) => {
    let [weight, sum, squares] = [1e-6, 1e-6 * LEVEL[j % 2]!, 1e-6 * LEVEL[j % 2]! ** 2];
    for (const [i, { timings }] of entries.entries()) {
      if (Number.isNaN(timings[j])) continue;
      const [w, x] = [0.95 ** (entries.length - 1 - i), logOf(timings[j]!, j)];
      [weight, sum, squares] = [weight + w, sum + w * x, squares + w * x * x];
    }
    const spread = Math.sqrt((squares - (sum * sum) / weight + 5 * OWNER[j % 2]! ** 2) / (weight + 4));
    return { centre: sum / weight, spread };
  });
  const levels = [0, 1].map((kind) => {
    const ofKind = own.filter((_, j) => j % 2 === kind);
    return ofKind.reduce((sum, { centre }) => sum + centre / ofKind.length, 0);
  });
  return own.map((timing, j) => ({
    ...timing,
    crowd: 0.4 * LEVEL[j % 2]! + 0.6 * levels[j % 2]! + 0.5 * (timing.centre - levels[j % 2]!),
  }));
}

function evidence(model: Timing[], timings: readonly number[]): number[] {
  return model.map(({ centre, spread, crowd }, j) => {
    if (Number.isNaN(timings[j])) return -0.2;
    const x = logOf(timings[j]!, j);
    const owner = -2.5 * Math.log1p(((x - centre) / spread) ** 2 / 4) - Math.log(spread);
    const other = -3.5 * Math.log1p(((x - crowd) / CROWD[j % 2]!) ** 2 / 6) - Math.log(CROWD[j % 2]!);
    return Math.max(-3, Math.min(3, owner - other));
  });
}

const weigh = (genes: readonly number[], ratios: number[]): number =>
  ratios.reduce((sum, ratio, j) => sum + (ratio * genes[j]!) / 128, 0) / Math.sqrt(ratios.length);

const drawImpostor = (model: Timing[], random: Random): number[] =>
  model.map(({ crowd }, j) => msOf(crowd + CROWD[j % 2]! * normal(random), j));

function evolve(entries: readonly KeptEntry[], seed: number): Pick<Template, 'genes' | 'fitness'> {
  const [model, random] = [fit(entries), seeded(seed)];
  const own = entries.map(({ timings }) => evidence(model, timings));
  const others = Array.from({ length: 30 }, () => evidence(model, drawImpostor(model, random)));
  const right = (genes: number[], rows: number[][], sign: number): number =>
    rows.reduce((sum, row) => sum + 0.5 / (1 + Math.exp(-sign * weigh(genes, row))), 0) / rows.length;
  const rate = (genes: number[]): number => right(genes, own, 1) + right(genes, others, -1);
  const mutate = (gene: number): number => Math.round(Math.max(112, Math.min(144, gene + 4 * normal(random))));
  let population = Array.from({ length: 8 }, () => model.map(() => mutate(128)));
  const fitness = Array.from({ length: 8 }, () => {
    const ranked = population.map((genes) => ({ genes, fit: rate(genes) })).sort((a, b) => b.fit - a.fit);
    population = ranked.map(({ genes }, i) =>
      i ? genes.map((_, j) => mutate(ranked[(i + j) % 3]!.genes[j]!)) : genes,
    );
    return ranked[0]!.fit;
  });
  return { genes: population[0]!, fitness };
}

export async function enrol(
  samples: Sample[],
  options: { device?: Device; cohort?: Sample[]; seed?: number } = {},
): Promise<Template> {
  const length = samples?.[0]?.hold?.length ?? 0;
  if (!length) throw new KeygaitError('invalid_sample', 'Enrolment needs entries.');
  const entries = samples.map((sample) => ({ timings: timingsOf(sample, length), tag: 0 })).slice(-KEPT);
  return { device: options.device ?? 'keyboard', length, entries, ...evolve(entries, options.seed ?? 1) };
}

export async function learn(template: Template, samples: Sample[], options: { tag?: number } = {}): Promise<Template> {
  const entries = [...template.entries];
  for (const sample of samples) {
    const timings = timingsOf(sample, template.length);
    if (tooFew(timings) || entries.some((entry) => repeats(timings, entry.timings))) continue;
    entries.push({ timings, tag: options.tag ?? 0 });
  }
  return { ...template, entries: entries.slice(-KEPT) };
}

export async function forget(template: Template, tag: number): Promise<Template> {
  const entries = template.entries.filter((entry) => entry.tag !== tag);
  return entries.length && entries.length < template.entries.length ? { ...template, entries } : template;
}

export async function refresh(template: Template, options: { cohort: Sample[]; seed?: number }): Promise<Template> {
  return { ...template, ...evolve(template.entries, options.seed ?? 1) };
}

export function verifyTries(
  tries: { template: Template; sample: Sample }[],
  options: { strictness?: Strictness } = {},
): Verdict {
  const scores = tries.map(({ template, sample }) => {
    const timings = timingsOf(sample, template.length);
    if (tooFew(timings) || template.entries.some((entry) => repeats(timings, entry.timings))) return SCORE_RANGE.min;
    return weigh(template.genes, evidence(fit(template.entries), timings));
  });
  const pooled = scores.length ? scores.reduce((sum, each) => sum + each) / scores.length : SCORE_RANGE.min;
  const score = Math.max(SCORE_RANGE.min, Math.min(SCORE_RANGE.max, pooled));
  return { score, accepted: score > SCORE_RANGE.min && score >= thresholdOf(options.strictness) };
}

export function verify(template: Template, samples: Sample[], options: { strictness?: Strictness } = {}): Verdict {
  return verifyTries(
    samples.map((sample) => ({ template, sample })),
    options,
  );
}

export function entryProblem(
  sample: Sample,
  earlier: Sample[],
  _options: { device?: Device } = {},
): 'too_few_timings' | 'duplicate' | undefined {
  const length = sample?.hold?.length;
  const timings = timingsOf(sample, length);
  if (tooFew(timings)) return 'too_few_timings';
  return earlier.some((other) => repeats(timings, timingsOf(other, length))) ? 'duplicate' : undefined;
}

export function encodeTemplate({ device, length, fitness, genes, entries }: Template): Uint8Array {
  const bytes = new Uint8Array(SIZE);
  bytes.set([0, device === 'touch' ? 1 : 0, length - 1, entries.length, ...genes]);
  new Float64Array(bytes.buffer, 72).set([...fitness, ...entries.map(({ tag }) => tag)]);
  new Uint16Array(bytes.buffer, 480).set(entries.flatMap(({ timings }) => timings.map((ms) => ms + 1)));
  bytes[0] = 1;
  return bytes;
}

export function decodeTemplate(encoded: Uint8Array): Template {
  if (encoded.length !== SIZE || encoded[0] !== 1) throw new KeygaitError('damaged_template', 'Damaged template.');
  const bytes = Uint8Array.from(encoded);
  const length = bytes[2]! + 1;
  const count = 2 * Math.min(length, KEYS) - 1;
  const [floats, words] = [new Float64Array(bytes.buffer, 72, 48), new Uint16Array(bytes.buffer, 480)];
  const entries = Array.from({ length: bytes[3]! }, (_, i) => ({
    timings: Array.from(words.subarray(i * count, (i + 1) * count), (word) => (word ? word - 1 : Number.NaN)),
    tag: floats[8 + i]!,
  }));
  const [fitness, genes] = [[...floats.subarray(0, 8)], [...bytes.subarray(4, 4 + count)]];
  return { device: bytes[1] ? 'touch' : 'keyboard', length, fitness, entries, genes };
}

export function modelImpostors(template: Template, options: { count: number; seed: number }): number[] {
  const [model, random] = [fit(template.entries), seeded(options.seed)];
  return Array.from({ length: options.count }, () => {
    const [a, b, c] = [0, 1, 2].map(() => weigh(template.genes, evidence(model, drawImpostor(model, random))));
    return Math.max(SCORE_RANGE.min, a!, (a! + b!) / 2, (a! + b! + c!) / 3);
  });
}

export function simulateTypist(length: number, options: { seed: number; device?: Device }): () => Sample {
  const random = seeded(options.seed);
  const levels = LEVEL.map((level) => level + 0.2 * normal(random));
  const centres = Array.from({ length: 2 * length - 1 }, (_, j) => levels[j % 2]! + CROWD[j % 2]! * normal(random));
  return (): Sample => {
    const timings = centres.map((centre, j) => msOf(centre + OWNER[j % 2]! * normal(random), j));
    return { hold: timings.filter((_, j) => j % 2 === 0), gap: timings.filter((_, j) => j % 2 === 1) };
  };
}
