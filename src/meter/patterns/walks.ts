import { KIND } from '../model/model.js';
import type { Lattice } from './lattice.js';
import { findProgressions, MAX_PERIOD, MIN_PROGRESSION } from './sequences.js';

/** Rows of keys, top first, unshifted and then shifted. A space is no key. Each row sits half a key right of the one above. */
const KEYBOARDS = {
  qwerty: [
    '`1234567890-=',
    ' qwertyuiop[]\\',
    " asdfghjkl;'",
    ' zxcvbnm,./',
    '~!@#$%^&*()_+',
    '           {}|',
    '          :"',
    '        <>?',
  ],
  qwertz: [
    '^1234567890',
    ' qwertzuiopü+',
    ' asdfghjklöä#',
    '<yxcvbnm,.-',
    '°!"§$%&/()=?',
    '            *',
    "            '",
    '>       ;:_',
  ],
  azerty: [
    ' 1234567890',
    ' azertyuiop^$',
    ' qsdfghjklmù*',
    '<wxcvbn,;:!',
    ' &é"\'(-è_çà)=',
    '',
    '           %',
    '>      ?./§',
  ],
  dvorak: [' 1234567890[]', " ',.pyfgcrl/=", ' aoeuidhtns-', ' ;qjkxbmwvz'],
  russian: [' 1234567890-=', ' йцукенгшщзхъ', ' фывапролджэ', ' ячсмитьбю.'],
};
const KEYPAD = [' /*-', '789+', '456', '123', '0 .'];

/** A key's place is its row times this, plus its column. */
const ROW = 32;
const MIN_WALK = 4;
const TURN_COST = 0.7;

interface Layout {
  /** By character code. */
  readonly places: ReadonlyMap<number, number>;
  /** The differences in place between a key and its neighbours. */
  readonly moves: readonly number[];
  readonly cost: number;
}

function layOut(rows: string[], height: number, moves: number[], cost: number): Layout {
  const places = new Map<number, number>();
  const keys = rows.flatMap((row, y) => [...row].map((key, x) => ({ key, place: (y % height) * ROW + x })));
  for (const { key, place } of keys) {
    // An accented letter folds into a plain one, which has its own key.
    const isFolded = key !== ' ' && key.normalize('NFD') === key;
    if (isFolded && !places.has(key.charCodeAt(0))) places.set(key.charCodeAt(0), place);
  }
  return { places, moves: moves.flatMap((move) => [move, -move]), cost };
}

const LAYOUTS = [
  ...Object.entries(KEYBOARDS).map(([name, rows]) => layOut(rows, 4, [1, ROW, ROW - 1], name === 'qwerty' ? 1.7 : 2.2)),
  // Every other key along a row.
  layOut(KEYBOARDS.qwerty, 4, [2], 2.2),
  layOut(KEYPAD, KEYPAD.length, [1, ROW], 2),
];

/** Numbers a pair of characters. Cyrillic shares numbers with Latin, which at worst prompts a needless search. */
function pairUp(first: number, second: number): number {
  return ((first & 0x7f) << 7) | (second & 0x7f);
}

/** For each pair of characters, a bit for each layout on which one of `listMoves` leads from one to the other. */
function relateKeys(listMoves: (layout: Layout) => readonly number[]): Uint8Array {
  const pairs = new Uint8Array(0x80 * 0x80);
  LAYOUTS.forEach((layout, index) => {
    const codesAt: number[][] = [];
    layout.places.forEach((place, code) => {
      codesAt[place] = [...(codesAt[place] ?? []), code];
    });
    layout.places.forEach((place, first) => {
      for (const move of listMoves(layout)) {
        for (const second of codesAt[place + move] ?? []) pairs[pairUp(first, second)]! |= 1 << index;
      }
    });
  });
  return pairs;
}

const NEIGHBOURS = relateKeys((layout) => layout.moves);
const ALONGSIDE = relateKeys(() => [-1, 0, 1]);

/** The layouts, as bits, on which `count` characters in a row are each related to the one `distance` before. */
function screenLayouts(codes: readonly number[], pairs: Uint8Array, distance: number, count: 3 | 4): number {
  let found = 0;
  let once = 0;
  let twice = 0;
  let thrice = 0;
  for (let i = distance; i < codes.length; i++) {
    const layouts = pairs[pairUp(codes[i - distance]!, codes[i]!)]!;
    found |= (count === 3 ? twice : thrice) & layouts;
    thrice = twice & layouts;
    twice = once & layouts;
    once = layouts;
  }
  return found;
}

/** A character that a layout lacks gets a place of its own, far from every other. */
function findPlaces(codes: readonly number[], { places }: Layout): number[] {
  const found: number[] = [];
  for (const code of codes) found.push(places.get(code) ?? -4 * ROW * (found.length + 1));
  return found;
}

function findPaths(lattice: Lattice, places: readonly number[], { moves, cost }: Layout): void {
  const moveAt = (i: number): number => places[i]! - places[i - 1]!;
  for (let start = 0, end = 1; start < places.length; start = end++) {
    while (end < places.length && moves.includes(moveAt(end))) end++;
    if (end - start < MIN_WALK) continue;
    // How many turns come before each key. A zigzag's turns repeat, so they are nearly free.
    const turns = [0, 0];
    for (let i = start + 2; i < end; i++) {
      const zigzag = i - 2 > start && moveAt(i) === moveAt(i - 2);
      turns.push(turns.at(-1)! + (moveAt(i) === moveAt(i - 1) ? 0 : zigzag ? 0.3 : 1));
    }
    const price = (from: number, to: number): number =>
      cost + Math.log10(to - from) + TURN_COST * (turns[to - 1 - start]! - turns[from + 1 - start]!);
    lattice.offerRun(KIND.walk, start, end, MIN_WALK, price);
  }
}

/**
 * Finds paths over neighbouring keys, and shapes that are typed again one key further along. Most passwords have
 * neither, so all layouts are screened in one pass before any is searched. Without that, a typical check takes 55%
 * longer.
 */
export function findWalks(lattice: Lattice, codes: readonly number[]): void {
  for (let period = 1; period <= MAX_PERIOD && period + Math.max(period, 3) <= codes.length; period++) {
    const layouts =
      period === 1 ? screenLayouts(codes, NEIGHBOURS, 1, 3) : screenLayouts(codes, ALONGSIDE, period, MIN_PROGRESSION);
    for (let index = 0; layouts >> index !== 0; index++) {
      if (((layouts >> index) & 1) === 0) continue;
      const places = findPlaces(codes, LAYOUTS[index]!);
      if (period === 1) findPaths(lattice, places, LAYOUTS[index]!);
      else findProgressions(lattice, KIND.walk, places, period);
    }
  }
}
