import type { DataSet, Row } from '../../src/evaluate/rhythm/recordings.js';
import { clamp, invert, mean, quantile } from '../../src/rhythm/statistics.js';
import { GAP, HOLD, lengthOf, MISSING, timingsOf, toLog } from '../../src/rhythm/timings.js';
import type { Device } from '../../src/rhythm/types.js';
import { keysOf, keyTraits, PROSE_KEYS, type TextModel, TRAIT_COUNT } from '../../src/rhythm/typical.js';
import { typicalOfOthers } from './typical-of-others.js';

const QWERTY = ['qwertyuiop', 'asdfghjkl', 'zxcvbnm'];
/** The finger of each column, from the left little finger. */
const FINGERS = [0, 1, 2, 3, 3, 4, 4, 5, 6, 7];
/** A pair's own mean is pulled toward what its hands, rows and keys suggest, as if by this many presses. */
const PRIOR_PRESSES = 20;
/** No press counts as further than this from its typist's usual one, on the log scale. */
const LARGEST_DEVIATION = 0.8;

interface Observation {
  traits: number[];
  value: number;
  weight: number;
}

function dot(a: ArrayLike<number>, b: readonly number[]): number {
  return b.reduce((sum, value, i) => sum + value * a[i]!, 0);
}

/** Weighted least squares. `pull` draws each coefficient toward its place in `prior`. */
function fitRidge(observations: Observation[], prior: number[], pull: number): Float64Array {
  const size = prior.length;
  const matrix = Float64Array.from({ length: size * size }, (_, at) => (at % (size + 1) ? 0 : pull));
  const target = prior.map((value) => pull * value);
  for (const { traits, value, weight } of observations) {
    for (const [a, trait] of traits.entries()) {
      target[a]! += weight * trait * value;
      for (let b = 0; b < size; b++) matrix[a * size + b]! += weight * trait * traits[b]!;
    }
  }
  invert(matrix, size);
  return Float64Array.from(prior, (_, a) => dot(matrix.subarray(a * size), target));
}

/** For each key or pair of keys, how far each press of it was from its typist's usual hold or gap. */
function deviationsByKeys(words: readonly Row[], kind: 'hold' | 'gap'): Map<string, number[]> {
  const presses = words.flatMap(({ text, typist, sample }) =>
    sample[kind].flatMap((ms, i) => {
      const keys = text.replaceAll('_', ' ').slice(i, i + (kind === 'gap' ? 2 : 1));
      return ms === null ? [] : [{ typist, keys, log: toLog(Math.round(ms)) }];
    }),
  );
  const deviations = new Map<string, number[]>();
  for (const own of Map.groupBy(presses, ({ typist }) => typist).values()) {
    const usual = quantile(
      own.map(({ log }) => log),
      0.5,
    );
    for (const { keys, log } of own) {
      deviations.getOrInsert(keys, []).push(clamp(log - usual, -LARGEST_DEVIATION, LARGEST_DEVIATION));
    }
  }
  return deviations;
}

function pairTraits(pair: string, presses: number): number[] {
  const [from, to] = [...pair].map((key) => {
    const row = QWERTY.findIndex((keys) => keys.includes(key));
    return row < 0 ? undefined : { row, finger: FINGERS[QWERTY[row]!.indexOf(key)]! };
  });
  const isRepeat = pair[0] === pair[1];
  const isOneHand = from && to && !isRepeat && from.finger < 4 === to.finger < 4;
  return [
    1,
    Math.log(presses + 3) - 5,
    Number(isRepeat),
    ...(isOneHand ? [1, Number(from.finger === to.finger), Math.abs(from.row - to.row)] : [0, 0, 0]),
    // Smaller, so that one key's own effect is pulled harder toward nothing.
    ...[...pair].flatMap((key) => [...PROSE_KEYS].map((each) => (each === key ? 0.3 : 0))),
  ];
}

function pulledMean(values: number[], prior: number): number {
  return values.reduce((sum, value) => sum + value, PRIOR_PRESSES * prior) / (values.length + PRIOR_PRESSES);
}

function fitProse(words: readonly Row[]): Pick<TextModel, 'holds' | 'gaps'> {
  const [holds, gaps] = [deviationsByKeys(words, 'hold'), deviationsByKeys(words, 'gap')];
  const pairs = [...PROSE_KEYS].flatMap((from) =>
    [...PROSE_KEYS].map((to) => {
      const values = gaps.get(from + to) ?? [];
      const weight = values.length / (values.length + PRIOR_PRESSES);
      // Words are cut at their space, so a pair that starts with one is unseen but not rare.
      const traits = pairTraits(from + to, from === ' ' ? 100 : values.length);
      return { values, traits, value: mean(values) || 0, weight };
    }),
  );
  const weights = fitRidge(pairs, Array(pairs[0]!.traits.length).fill(0), 0.3);
  return {
    holds: Float64Array.from(PROSE_KEYS, (key) => pulledMean(holds.get(key) ?? [], 0)),
    gaps: Float64Array.from(pairs, ({ values, traits }) => pulledMean(values, dot(weights, traits))),
  };
}

/** The mean hold and gap on a device, on the log scale. Each set counts the same. */
function levelsOf(sets: readonly DataSet[], device: Device): number[] {
  const onDevice = sets.some((set) => set.device === device) ? sets.filter((set) => set.device === device) : sets;
  const levelOf = ({ accounts }: DataSet, kind: number): number =>
    mean(
      accounts.flatMap(({ own }) =>
        timingsOf(own.at(-1)!, lengthOf(own[0]))
          .filter((ms, j) => j % 2 === kind && ms !== MISSING)
          .map(toLog),
      ),
    );
  return [HOLD, GAP].map((kind) => mean(onDevice.map((set) => levelOf(set, kind))));
}

/**
 * Fits the tables of letters on `words` alone. The recorded texts only say how much each of a few traits counts, which
 * is too little to hold any one text's timings.
 */
export function fitTextModel(words: readonly Row[], sets: readonly DataSet[]): TextModel {
  const prose = fitProse(words);
  const levels = { keyboard: levelsOf(sets, 'keyboard'), touch: levelsOf(sets, 'touch') };
  const observations: Observation[][] = [[], []];
  for (const { accounts, device } of sets) {
    for (const account of new Map(accounts.map((each) => [each.text, each])).values()) {
      const keys = keysOf(account.text, lengthOf(account.own[0]));
      if (!keys) continue;
      for (const [j, value] of typicalOfOthers(account).entries()) {
        if (!Number.isNaN(value))
          observations[j % 2]!.push({ traits: keyTraits(prose, keys, j, device), value, weight: 1 });
      }
    }
  }
  const weights = observations.map((ofKind, kind) => {
    const [keyboard, touch] = [levels.keyboard[kind]!, levels.touch[kind]!];
    // With no text to learn from: the device's usual level, and most of what prose showed on a keyboard.
    const prior = [keyboard, touch - keyboard, 0.7, ...Array(TRAIT_COUNT - 3).fill(0)];
    return fitRidge(ofKind, prior, 0.7);
  });
  return { ...prose, weights, levels };
}
