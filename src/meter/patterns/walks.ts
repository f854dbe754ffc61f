import { fold } from '../text.js';
import { offerRun, type Piece } from './piece.js';
import { findProgressions } from './sequences.js';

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
  readonly places: readonly (number | undefined)[];
  /** The differences in place between a key and its neighbours. */
  readonly moves: readonly number[];
  readonly cost: number;
}

function layOut(rows: string[], height: number, moves: number[], cost: number): Layout {
  const places = new Array<number | undefined>(0x460).fill(undefined);
  const keys = rows.flatMap((row, y) => [...row].map((key, x) => ({ key, place: (y % height) * ROW + x })));
  for (const { key, place } of keys) {
    // An accented letter folds into a plain one, which has its own key.
    if (key !== ' ' && fold(key) === key) places[key.charCodeAt(0)] ??= place;
  }
  return { places, moves: moves.flatMap((move) => [move, -move]), cost };
}

const LAYOUTS = [
  ...Object.entries(KEYBOARDS).map(([name, rows]) => layOut(rows, 4, [1, ROW, ROW - 1], name === 'qwerty' ? 1.7 : 2.2)),
  layOut(KEYPAD, KEYPAD.length, [1, ROW], 2),
];

function findPaths(pieces: Piece[], places: number[], { moves, cost }: Layout): void {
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
    offerRun(pieces, 'walk', start, end, MIN_WALK, price);
  }
}

/** Finds paths over neighbouring keys, and shapes that are typed again one key further along. */
export function findWalks(pieces: Piece[], text: string): void {
  for (const layout of LAYOUTS) {
    const places: number[] = [];
    let keys = 0;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      const place = code < layout.places.length ? layout.places[code] : undefined;
      places.push(place ?? Number.NaN);
      if (place !== undefined) keys++;
    }
    if (keys < MIN_WALK) continue;
    findPaths(pieces, places, layout);
    findProgressions(pieces, 'walk', places);
  }
}
