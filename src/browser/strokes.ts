import type { Device, Sample } from '../rhythm/index.js';

/** The key press behind one character. Times are in milliseconds on the clock of `event.timeStamp`. */
export interface Stroke {
  down?: number;
  up?: number;
  /** From an on-screen keyboard that does not name its keys. */
  virtual?: boolean;
  /** The key was named, but not its place on a keyboard. */
  hasNoCode?: boolean;
  /** The stroke typed just before, if nothing else happened in between. */
  previous?: Stroke;
}

const LONGEST_TIMING = 30_000;
const LONGEST_TEXT = 256;
/** An on-screen keyboard that names its keys reports press and release together; a finger on a key takes longer. */
const SHORTEST_REAL_HOLD = 35;

function between(from: number | undefined, to: number | undefined): number | null {
  if (from === undefined || to === undefined) return null;
  const ms = Math.round(to - from);
  return ms >= 0 && ms <= LONGEST_TIMING ? ms : null;
}

/** The kind of device that this browser most likely types on, before anything has been typed. */
export function guessDevice(): Device {
  return matchMedia('(pointer: coarse)').matches ? 'touch' : 'keyboard';
}

/** Typing overrules the guess: a tablet can have a keyboard, and a laptop an on-screen one. */
export function deviceOf(strokes: Stroke[]): Device {
  const most = (test: (stroke: Stroke) => boolean): boolean => strokes.filter(test).length > strokes.length / 2;
  const isHeld = ({ down, up }: Stroke): boolean => (between(down, up) ?? 0) >= SHORTEST_REAL_HOLD;
  if (most((stroke) => Boolean(stroke.virtual || (stroke.hasNoCode && !isHeld(stroke))))) return 'touch';
  if (most((stroke) => !stroke.hasNoCode && isHeld(stroke))) return 'keyboard';
  return guessDevice();
}

export function sampleOf(strokes: Stroke[], device: Device): Sample | undefined {
  if (strokes.length > LONGEST_TEXT || strokes.every(({ down }) => down === undefined)) return undefined;
  return {
    // A phone's key events do not follow the finger, so their length says nothing about the person.
    hold: strokes.map(({ down, up }) => (device === 'touch' ? null : between(down, up))),
    gap: strokes
      .slice(1)
      .map(({ down, previous }, i) => (previous === strokes[i] ? between(previous?.down, down) : null)),
  };
}
