import { KeygaitError } from '../errors.js';
import { GAP, HOLD, timingCount } from './timings.js';
import type { CohortSummary, Device } from './types.js';

/** The keys of prose. Capitals count as their small letters. */
export const PROSE_KEYS = 'abcdefghijklmnopqrstuvwxyz ';
const SHIFTED = /[A-Z~!@#$%^&*()_+{}|:"<>?]/;
const ON_MOST_LAYOUTS = /[ -~\n]/;

/** How far a hold and a gap that are typical of a text may be from the estimate, on the log scale. */
export const UNCERTAINTY = {
  cohort: [0.02, 0.05],
  prose: [0.06, 0.17],
  otherKeys: [0.08, 0.24],
  unknown: [0.11, 0.3],
} as const;

/** What a text's characters do to everyone's timings, on the log scale. */
export interface TextModel {
  /** How much longer than usual each of `PROSE_KEYS` is held, and each pair of them takes, row by row. */
  holds: Float64Array;
  gaps: Float64Array;
  /** For holds and for gaps, a weight for each of `keyTraits`. */
  weights: Float64Array[];
  /** The usual hold and gap of a text that is not known. */
  levels: Record<Device, number[]>;
}

/** How people in general type one text. Whatever a try shares with this is no sign of the owner. */
export interface TypicalTimings {
  /** For each timing, on the log scale. */
  centre: number[];
  uncertainty: number[];
  /** How much the members of a cohort differ at each timing. Absent where the timings are only estimated. */
  spread?: number[];
}

/**
 * The characters behind a sample of `length` keys, or nothing if the text does not line up with them. Every spelling
 * of a text gives the same keys, so that an attacker cannot choose the one that scores best.
 */
export function keysOf(text: string | undefined, length: number): string[] | undefined {
  if (text === undefined) return undefined;
  if (typeof text !== 'string') throw new KeygaitError('invalid_option', 'text must be a string.');
  return [[...text.normalize('NFKC')], [...text.normalize('NFKD')]].find((keys) => keys.length === length);
}

/** The share of the keys whose characters say something of their timings. Those of a number or a touch screen do not. */
export function tellingShare(keys: readonly string[] | undefined, device: Device): number {
  if (!keys || device === 'touch') return 0;
  return keys.filter((key) => ON_MOST_LAYOUTS.test(key) && !isDigit(key) && key !== '\n').length / keys.length;
}

export function isDigit(key: string): boolean {
  return key >= '0' && key <= '9';
}

function proseIndex(key: string): number {
  return PROSE_KEYS.indexOf(key.toLowerCase());
}

/** The key of a hold, or the two keys of a gap. */
function keysAt(keys: readonly string[], j: number): string[] {
  return keys.slice(j >> 1, (j >> 1) + 1 + (j % 2));
}

export const TRAIT_COUNT = 8;

/** The few things about timing `j` that make it slow or quick for everyone, whatever the text. */
export function keyTraits(
  { holds, gaps }: Pick<TextModel, 'holds' | 'gaps'>,
  keys: readonly string[],
  j: number,
  device: Device,
): number[] {
  const [from, to] = [keys[j >> 1]!, keys[(j + 1) >> 1]!];
  const [a, b] = [proseIndex(from), proseIndex(to)];
  const isProse = a >= 0 && b >= 0;
  const isDigits = isDigit(from) && isDigit(to);
  const isTouch = device === 'touch';
  const inProse = isProse ? (j % 2 === HOLD ? holds[a]! : gaps[a * PROSE_KEYS.length + b]!) : 0;
  const reachesForShift = SHIFTED.test(to) && (j % 2 === HOLD || !SHIFTED.test(from));
  return [
    1,
    Number(isTouch),
    isTouch ? 0 : inProse,
    isTouch ? inProse : 0,
    Number(isDigits && !isTouch),
    Number(!isProse && !isDigits),
    Number(reachesForShift),
    Number(j % 2 === GAP && from === to && (isTouch || !isProse)),
  ];
}

function uncertaintyAt(keys: readonly string[], j: number, device: Device): number {
  const isProse = keysAt(keys, j).every((key) => proseIndex(key) >= 0 && !SHIFTED.test(key));
  // The prose was typed on keyboards.
  return UNCERTAINTY[isProse && device === 'keyboard' ? 'prose' : 'otherKeys'][j % 2]!;
}

/** Estimates a text's typical timings from its characters. A timing with an unknown character gets the usual level. */
export function estimateTypical(
  model: TextModel,
  keys: readonly string[] | undefined,
  length: number,
  device: Device,
): TypicalTimings {
  const typical: TypicalTimings = { centre: [], uncertainty: [] };
  for (let j = 0; j < timingCount(length); j++) {
    if (keys && keysAt(keys, j).every((key) => ON_MOST_LAYOUTS.test(key))) {
      const weights = model.weights[j % 2]!;
      typical.centre.push(keyTraits(model, keys, j, device).reduce((sum, trait, i) => sum + trait * weights[i]!, 0));
      typical.uncertainty.push(uncertaintyAt(keys, j, device));
    } else {
      typical.centre.push(model.levels[device][j % 2]!);
      typical.uncertainty.push(UNCERTAINTY.unknown[j % 2]!);
    }
  }
  return typical;
}

/** The typical timings that a cohort showed. `estimate` fills in those that too few of its members gave. */
export function typicalOfCohort(
  { centre, spread }: Pick<CohortSummary, 'centre' | 'spread'>,
  estimate: TypicalTimings,
): TypicalTimings {
  return {
    centre: centre.map((log, j) => (spread[j] ? log / 1000 : estimate.centre[j]!)),
    uncertainty: spread.map((each, j) => (each ? UNCERTAINTY.cohort[j % 2]! : estimate.uncertainty[j]!)),
    spread: spread.map((each) => each / 1000),
  };
}
