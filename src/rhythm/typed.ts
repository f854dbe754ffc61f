import { GAP, HOLD, MISSING } from './timings.js';
import type { Device, Timings } from './types.js';

/** No finger lets go of key after key this quickly, or presses them this quickly. In milliseconds. */
const SHORTEST_HOLD = 15;
const SHORTEST_GAP = 45;
/** No person's holds and gaps both stay within this many milliseconds of each other. */
const NARROWEST_RANGE = 6;
/** A program's timings have an odd one now and then, so this share of them decides. */
const NEARLY_ALL = 0.8;
/** With fewer keys than this, people too can roll over all of them, or keep an even beat. */
const MIN_KEYS_TO_JUDGE_GAPS = 7;
/** A page that stalls gets a few real keys at once, no further apart than this. */
const STALLED_GAP = 12;
/** The step of a timer that hides rhythm, and how many timings on its steps show it. */
const COARSE_TICK = 100;
const MIN_TIMINGS_TO_JUDGE_TIMER = 9;

function knownOfKind(timings: Timings, kind: number): number[] {
  return timings.filter((ms, j) => j % 2 === kind && ms !== MISSING);
}

function nearlyAllBelow(limit: number, values: number[]): boolean {
  return values.filter((ms) => ms < limit).length > NEARLY_ALL * values.length;
}

function isNarrow(values: number[]): boolean {
  return Math.max(...values) - Math.min(...values) <= NARROWEST_RANGE;
}

function isFromProgram(holds: number[], gaps: number[], device: Device): boolean {
  // A phone's keyboard reports a press and its release together, so its holds say nothing.
  const hasInstantHolds = device === 'keyboard' && nearlyAllBelow(SHORTEST_HOLD, holds);
  if (gaps.length + 1 < MIN_KEYS_TO_JUDGE_GAPS) return hasInstantHolds && gaps.some((ms) => ms > STALLED_GAP);
  return hasInstantHolds || nearlyAllBelow(SHORTEST_GAP, gaps) || (isNarrow(gaps) && isNarrow(holds));
}

function isFromCoarseTimer(known: number[]): boolean {
  // A millisecond either way allows for rounding.
  return known.length >= MIN_TIMINGS_TO_JUDGE_TIMER && known.every((ms) => (ms + 1) % COARSE_TICK <= 2);
}

/** Whether the timings can hold a person's rhythm: no program made them, and the timer was fine enough. */
export function holdsRhythm(timings: Timings, device: Device): boolean {
  const [holds, gaps] = [knownOfKind(timings, HOLD), knownOfKind(timings, GAP)];
  return !isFromProgram(holds, gaps, device) && !isFromCoarseTimer([...holds, ...gaps]);
}
