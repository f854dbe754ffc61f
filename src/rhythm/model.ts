import { readFileSync } from 'node:fs';
import { KeygaitError } from '../errors.js';
import { packageFile } from '../package-file.js';
import { createNetworks, type Networks } from './network.js';
import type { Profile } from './profile.js';
import { clamp } from './statistics.js';
import { HOLD } from './timings.js';
import type { Attacker, Browser, Device } from './types.js';
import { PROSE_KEYS, type TextModel, TRAIT_COUNT } from './typical.js';
import type { Population } from './typists.js';

const VERSION = 2;

/** What a template has to go on. Each is calibrated apart, so that one threshold serves them all. */
export type Source = Device | 'gapsOnly';

/** What puts one kind of browser's scores on the scale of its threshold. */
export interface Calibration {
  /** Taken off a score. */
  offsets: Record<Source, number>;
  /** How the offset changes with `lengthScale`, so that a short text lets in no more strangers than a long one. */
  lengthSlope: number;
  /** Also taken off, in proportion to the text's `tellingShare`. */
  textOffset: number;
  /** Also taken off, in proportion to the text's `shortness`. A script has fewer timings to get right in a short one. */
  shortOffset: number;
  /** How far modelled attackers are from the owner, as a share of the distance between real people. */
  distances: Record<Attacker, Record<Source, number>>;
}

/** All that was fitted on recorded typing. It holds no entry, and nothing about one person or one text. */
export interface CrowdModel {
  networks: Record<Device, Networks>;
  text: TextModel;
  populations: Record<Device, Population>;
  calibrations: Record<Browser, Calibration>;
}

export function sourceOf({ device, kinds }: Profile): Source {
  return kinds[HOLD]!.count ? device : 'gapsOnly';
}

/** The log of the number of timings, up to 0 at 20. Longer texts are left safer, and not made easier. */
export function lengthScale(timings: number): number {
  return Math.log(clamp(timings, 1, 20) / 20);
}

/** 1 up to 23 timings, which is 12 keys, and falling to 0 at 33. */
function shortness(timings: number): number {
  return clamp((33 - timings) / 10, 0, 1);
}

export function offsetOf(calibration: Calibration, profile: Profile, tellingShare: number): number {
  const { offsets, lengthSlope, textOffset, shortOffset } = calibration;
  const forLength = lengthSlope * lengthScale(profile.used) + shortOffset * shortness(profile.used);
  return offsets[sourceOf(profile)] + forLength + textOffset * tellingShare;
}

/** A model with every part in place, and nothing fitted. */
export function blankModel(): CrowdModel {
  const bySource = (value: number): Record<Source, number> => ({ keyboard: value, touch: value, gapsOnly: value });
  const calibration = (): Calibration => ({
    offsets: bySource(0),
    lengthSlope: 0,
    textOffset: 0,
    shortOffset: 0,
    distances: { person: bySource(1), script: bySource(1) },
  });
  const networks = (): Networks => createNetworks((size) => new Float64Array(size));
  const population = (): Population =>
    [0, 1].map(() => ({
      level: 0,
      levelSpread: 0,
      relief: 0,
      noise: 0,
      tempoNoise: 0,
      sharedLevel: 0,
      strangerLevelSpread: 0,
      sharedPattern: 0,
      strangerPatternSpread: 0,
    }));
  return {
    networks: { keyboard: networks(), touch: networks() },
    text: {
      holds: new Float64Array(PROSE_KEYS.length),
      gaps: new Float64Array(PROSE_KEYS.length ** 2),
      weights: [0, 1].map(() => new Float64Array(TRAIT_COUNT)),
      levels: { keyboard: [0, 0], touch: [0, 0] },
    },
    populations: { keyboard: population(), touch: population() },
    calibrations: { known: calibration(), new: calibration() },
  };
}

/** The model as the text of `models/crowd.json`, with one line for each part. */
export function formatModel(model: CrowdModel): string {
  const plain = (_: string, value: unknown): unknown =>
    value instanceof Float64Array ? [...value] : typeof value === 'number' ? Number(value.toFixed(4)) : value;
  const lines = Object.entries({ version: VERSION, ...model }).map(
    ([name, part]) => `  "${name}": ${JSON.stringify(part, plain)}`,
  );
  return `{\n${lines.join(',\n')}\n}\n`;
}

/** Copies `stored` into `blank`, and throws unless it has a finite number wherever `blank` has one. */
function fill<T extends object>(blank: T, stored: T): T {
  if ('length' in blank && Object.keys(stored).length !== blank.length) throw new Error('a list has the wrong length');
  for (const key of Object.keys(blank) as (keyof T)[]) {
    if (typeof blank[key] === 'object') fill(blank[key] as object, stored[key] as object);
    else if (Number.isFinite(stored[key])) blank[key] = stored[key];
    else throw new Error(`${String(key)} is not a number`);
  }
  return blank;
}

export function parseModel(json: string): CrowdModel {
  const stored = JSON.parse(json);
  if (stored.version !== VERSION) throw new Error(`version ${stored.version} is not ${VERSION}`);
  return fill(blankModel(), stored);
}

export function readModel(file: URL | string): CrowdModel {
  try {
    return parseModel(readFileSync(file, 'utf8'));
  } catch (cause) {
    throw new KeygaitError('damaged_model', 'The crowd model cannot be read. Install keygait again.', { cause });
  }
}

let shipped: CrowdModel | undefined;

/** The model that comes with the package, read once. */
export function shippedModel(): CrowdModel {
  shipped ??= readModel(packageFile('models/crowd.json'));
  return shipped;
}
