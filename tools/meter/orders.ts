// Characters in an order that everybody knows: keyboard rows, alphabets, and the digits of constants.
import { readdirSync } from 'node:fs';
import { MAX_WORD_LENGTH, type WordKind } from '../../src/meter/model/model.js';
import { fold } from '../../src/meter/text.js';
import type { Lexicon } from '../../src/meter/train/lexicon.js';
import { locate, readWrittenLists, require } from './files.js';

const MIN_STRETCH = 4;

/** Adds every stretch of some characters, both ways. One from the start is the likeliest. */
function addStretches(lexicon: Lexicon, characters: string[], probability: number, kind: WordKind): void {
  for (const order of [characters, characters.toReversed()]) {
    for (let start = 0; start < order.length; start++) {
      const likelihood = (start === 0 ? 1 : 0.2) * (order === characters ? 1 : 0.2);
      for (let end = start + MIN_STRETCH; end <= order.length; end++) {
        lexicon.raise(order.slice(start, end).map(fold).join(''), probability * likelihood, kind);
      }
    }
  }
}

/** Each layout's rows, as lists of keys. */
function listLayouts(): string[][][] {
  const folder = 'build/commonjs/layouts';
  const packaged = readdirSync(locate('simple-keyboard-layouts', folder))
    .filter((file) => file.endsWith('.js'))
    .sort()
    .flatMap((file) => Object.values<string[]>(require(`simple-keyboard-layouts/${folder}/${file}`).default.layout))
    .map((rows) => rows.slice(0, 4).map((row) => row.split(' ').filter((key) => !/^(\{.+\})?$/.test(key))));
  return [...packaged, ...readWrittenLists('keyboards').map((line) => line.split(' ').map((row) => [...row]))];
}

export function addKeyboardRows(lexicon: Lexicon): void {
  for (const row of listLayouts().flat()) {
    addStretches(lexicon, row, 2e-4, 'walk');
    for (const first of [0, 1]) {
      const everyOtherKey = row.filter((_, i) => i % 2 === first);
      addStretches(lexicon, everyOtherKey, 2e-4, 'walk');
    }
  }
}

const toKatakana = (text: string): string =>
  text.replace(/[ぁ-ゖ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) + 0x60));

export function addAlphabets(lexicon: Lexicon): void {
  const alphabets = readWrittenLists('alphabets');
  for (const alphabet of new Set([...alphabets, ...alphabets.map(toKatakana)])) {
    addStretches(lexicon, [...alphabet], 2e-4, 'sequence');
  }
}

const DIGITS = 5 * MAX_WORD_LENGTH;
/** 1 in fixed point, with ten digits to spare for rounding. */
const ONE = 10n ** BigInt(DIGITS + 10);

function sumSeries(term: (n: bigint) => bigint): bigint {
  let sum = 0n;
  for (let n = 0n; term(n) !== 0n; n++) sum += term(n);
  return sum;
}

function squareRoot(of: bigint): bigint {
  let root = of * ONE;
  for (let next = (root + ONE) / 2n; next < root; next = (root + (of * ONE * ONE) / root) / 2n) root = next;
  return root;
}

function listConstants(): bigint[] {
  const factorial = (n: bigint): bigint => (n === 0n ? 1n : n * factorial(n - 1n));
  const arctanOfInverse = (x: bigint): bigint =>
    sumSeries((n) => ((-1n) ** n * ONE) / ((2n * n + 1n) * x ** (2n * n + 1n)));
  // Machin's formula.
  const pi = 16n * arctanOfInverse(5n) - 4n * arctanOfInverse(239n);
  const e = sumSeries((n) => ONE / factorial(n));
  const ln2 = sumSeries((n) => ONE / ((n + 1n) * 2n ** (n + 1n)));
  const goldenRatio = (ONE + squareRoot(5n)) / 2n;
  return [pi, 2n * pi, pi / 2n, e, ln2, goldenRatio, ...[2n, 3n, 5n, 7n].map(squareRoot)];
}

/** Adds each constant cut short anywhere, or rounded there. Past the longest piece it goes on in further pieces. */
export function addConstants(lexicon: Lexicon): void {
  for (const digits of listConstants().map(String)) {
    for (const first of [0, 1]) {
      for (let start = first; start < DIGITS; start += MAX_WORD_LENGTH) {
        for (let end = start + 6; end <= start + MAX_WORD_LENGTH; end++) {
          const stretch = digits.slice(start, end);
          const probability = start === first ? 2e-4 : 0.1 ** Math.max(0.5, 7 - stretch.length / 2);
          lexicon.raise(stretch, probability, 'sequence');
          if (digits[end]! >= '5') lexicon.raise(String(BigInt(stretch) + 1n), probability, 'sequence');
        }
      }
    }
  }
}
