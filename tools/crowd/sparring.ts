import { below, normal, type Random } from '../../src/rhythm/random.js';
import { clamp } from '../../src/rhythm/statistics.js';
import { fromLog, MAX_TIMINGS, MAX_TRIES, MISSING, toLog } from '../../src/rhythm/timings.js';
import type { Timings } from '../../src/rhythm/types.js';

const TRICKS = 12;
/** A trick repeats along the text after this many timings, so that it fits any length. */
const PERIODS = [2, 4, 6, 10, 20, MAX_TIMINGS];
const LARGEST_CHANGE = 5;

/** For each try, how much to change each timing of a forgery, on the log scale. */
type Trick = number[][];

export type Sparring = (forgery: Timings[], rate: (tries: Timings[]) => number) => Timings[];

function play(trick: Trick, forgery: Timings[]): Timings[] {
  return forgery.map((timings, i) =>
    timings.map((ms, j) => (ms === MISSING ? ms : fromLog(toLog(ms) + trick[i]![j % trick[i]!.length]!) | 0)),
  );
}

function vary(trick: Trick, random: Random): Trick {
  const varied = trick.map((changes) => [...changes]);
  for (let edits = 1 + (trick[0]!.length >> 3); edits > 0; edits--) {
    const changes = varied[below(MAX_TRIES, random)]!;
    const at = below(changes.length, random);
    const step = (random() < 0.6 ? 0.2 : 1.5) * normal(random);
    changes[at] = random() < 0.15 ? 0 : clamp(changes[at]! + step, -LARGEST_CHANGE, LARGEST_CHANGE);
  }
  return varied;
}

/**
 * The model is public, so a script can search for odd timings that it wrongly rates highly for any owner. This runs
 * that search during training: each call tries one variation of a trick, keeps the better, and returns its tries.
 */
export function createSparring(random: Random): Sparring {
  const tricks = Array.from(
    { length: TRICKS },
    (_, i): Trick => Array.from({ length: MAX_TRIES }, () => Array(PERIODS[i % PERIODS.length]).fill(0)),
  );
  return (forgery, rate) => {
    const at = below(TRICKS, random);
    const varied = vary(tricks[at]!, random);
    if (rate(play(varied, forgery)) > rate(play(tricks[at]!, forgery))) tricks[at] = varied;
    return play(tricks[at]!, forgery);
  };
}
