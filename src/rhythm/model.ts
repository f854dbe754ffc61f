import { readFileSync } from 'node:fs';
import { KeygaitError } from '../errors.js';
import { packageFile } from '../package-file.js';
import { COHORT_INPUTS } from './cohort.js';
import { NETWORK_SIZES, type Network } from './network.js';
import type { Profile } from './profile.js';
import { clamp } from './statistics.js';
import { HOLD } from './timings.js';
import type { Device } from './types.js';
import type { Population } from './typists.js';

const VERSION = 1;

/** What a template has to go on. Each is calibrated apart, so that one threshold serves them all. */
export type Source = Device | 'gapsOnly';

/** All that was fitted on recorded typing. It holds no entry, and nothing about one person or one text. */
export interface CrowdModel {
  /** For holds and for gaps. */
  networks: Network[];
  /** For holds and for gaps, then a bias. */
  cohortWeights: Float64Array;
  populations: Record<Device, Population>;
  /** Taken off a score, to put the default threshold at 0. */
  offsets: Record<Source, number>;
  /** How the offset changes with `lengthScale`, so that a short text lets in no more strangers than a long one. */
  lengthSlope: number;
  /** How far modelled impostors are from the owner, as a share of the fitted distance. */
  distances: Record<Source, number>;
}

export function sourceOf({ device, kinds }: Profile): Source {
  return kinds[HOLD]!.count ? device : 'gapsOnly';
}

/** The log of the number of timings, from 0 at 20. It stops rising where the recorded texts end. */
export function lengthScale(timings: number): number {
  return Math.log(clamp(timings, 1, 40) / 20);
}

export function offsetOf({ offsets, lengthSlope }: CrowdModel, profile: Profile): number {
  return offsets[sourceOf(profile)] + lengthSlope * lengthScale(profile.used);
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

function vectorOf(values: number[], length: number): Float64Array {
  if (values.length !== length || !values.every(Number.isFinite)) throw new Error('a list of weights is malformed');
  return Float64Array.from(values);
}

export function readModel(file: URL | string): CrowdModel {
  try {
    const { version, networks, cohortWeights, populations, offsets, lengthSlope, distances } = JSON.parse(
      readFileSync(file, 'utf8'),
    );
    if (version !== VERSION) throw new Error(`version ${version} is not ${VERSION}`);
    const numbers = [
      lengthSlope,
      ...[offsets, distances].flatMap((part) => [part.keyboard, part.touch, part.gapsOnly]),
    ];
    const people = [...populations.keyboard, ...populations.touch].flatMap(Object.values);
    if (![...numbers, ...people].every(Number.isFinite)) throw new Error('a parameter is not a number');
    const networkOf = (stored: Record<keyof Network, number[]>): Network => ({
      owner: vectorOf(stored.owner, NETWORK_SIZES.owner),
      entry: vectorOf(stored.entry, NETWORK_SIZES.entry),
      timing: vectorOf(stored.timing, NETWORK_SIZES.timing),
      output: vectorOf(stored.output, NETWORK_SIZES.output),
    });
    return {
      networks: [networkOf(networks[0]), networkOf(networks[1])],
      cohortWeights: vectorOf(cohortWeights, 2 * COHORT_INPUTS + 1),
      populations,
      offsets,
      lengthSlope,
      distances,
    };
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
