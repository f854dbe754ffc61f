import type { Model } from '../model/model.js';
import { findDates } from '../patterns/dates.js';
import { listReadings } from '../patterns/disguises.js';
import { findOwnWords, type OwnWords } from '../patterns/own-words.js';
import { stripSeparators, stripStutter } from '../patterns/padding.js';
import { makePiece, type Piece } from '../patterns/piece.js';
import { findRepeats } from '../patterns/repeats.js';
import { findSequences } from '../patterns/sequences.js';
import { findWalks } from '../patterns/walks.js';
import { findNearWords, findWords } from '../patterns/words.js';
import { classOf, priceCharacter } from '../text.js';

/** The cheapest way found to build a password from known pieces and random characters. */
export interface Split {
  readonly cost: number;
  /** In order. Together they cover `length` characters: the password less its padding. */
  readonly pieces: readonly Piece[];
  readonly length: number;
  readonly stuttered: boolean;
}

export interface Knowledge {
  readonly model: Model;
  readonly ownWords: readonly OwnWords[];
  /** Leaves pieces out, to measure what their module adds. */
  readonly ignores?: ((piece: Piece) => boolean) | undefined;
}

/** The cost of guessing what kind of piece comes next. */
const JOIN_COST = Number(process.env.JOIN ?? 0.2);
/** What a stretch of random characters costs beyond its characters. */
const RANDOM_COST = Number(process.env.RAND ?? 0.4);

function findPieces(text: string, { model, ownWords, ignores }: Knowledge): Piece[] {
  const pieces: Piece[] = [];
  // Of two pieces that cost the same, the first is chosen, and the more telling kinds come first.
  const readings = listReadings(text);
  for (const reading of readings) for (const words of ownWords) findOwnWords(pieces, words, reading);
  findDates(pieces, text);
  findSequences(pieces, text);
  findWalks(pieces, text);
  findRepeats(pieces, text);
  for (const layer of model) {
    for (const reading of readings) findWords(pieces, layer, reading);
    findNearWords(pieces, layer, text);
  }
  return ignores ? pieces.filter((piece) => !ignores(piece)) : pieces;
}

/** A shortest path from the start of the text to its end, whose edges are pieces and random characters. */
function choosePieces(text: string, pieces: Piece[]): { cost: number; pieces: Piece[] } {
  // The pieces that end at each position, as linked lists of their indices.
  const firstEnding = new Array<number>(text.length + 1).fill(-1);
  const nextEnding = new Array<number>(pieces.length);
  for (let i = pieces.length - 1; i >= 0; i--) {
    nextEnding[i] = firstEnding[pieces[i]!.end]!;
    firstEnding[pieces[i]!.end] = i;
  }
  const costs = [-JOIN_COST];
  const lastPieces: Piece[] = [];
  let randomStart = 0;
  let randomCost = Infinity;
  for (let end = 1; end <= text.length; end++) {
    const code = text.charCodeAt(end - 1);
    const afresh = costs[end - 1]! + JOIN_COST + RANDOM_COST;
    if (end === 1 || afresh < randomCost || classOf(code) !== classOf(text.charCodeAt(end - 2))) {
      randomStart = end - 1;
      randomCost = afresh;
    }
    randomCost += priceCharacter(code);
    let cheapest = randomCost;
    let last: Piece | undefined;
    for (let i = firstEnding[end]!; i >= 0; i = nextEnding[i]!) {
      const piece = pieces[i]!;
      const cost = costs[piece.start]! + JOIN_COST + piece.cost;
      if (cost >= cheapest) continue;
      cheapest = cost;
      last = piece;
    }
    costs.push(cheapest);
    lastPieces.push(last ?? makePiece('random', randomStart, end, randomCost - costs[randomStart]!));
  }
  const chosen: Piece[] = [];
  for (let end = text.length; end > 0; end = lastPieces[end - 1]!.start) chosen.push(lastPieces[end - 1]!);
  return { cost: Math.max(0, costs[text.length]!), pieces: chosen.reverse() };
}

/** Splits a folded password as it is, without its separators and without its stutter, and keeps the cheapest. */
export function splitPassword(folded: string, knowledge: Knowledge): Split {
  const split = (text: string, padding: number, stuttered: boolean): Split => {
    const { cost, pieces } = choosePieces(text, findPieces(text, knowledge));
    return { cost: cost + padding, pieces, length: text.length, stuttered };
  };
  const cheaper = (a: Split, b: Split): Split => (b.cost < a.cost ? b : a);

  let best = split(folded, 0, false);
  const joined = stripSeparators(folded);
  if (joined) best = cheaper(best, split(joined.text, joined.cost, false));
  const steady = stripStutter(joined?.text ?? folded);
  if (steady) best = cheaper(best, split(steady.text, steady.cost + (joined?.cost ?? 0), true));
  return best;
}
