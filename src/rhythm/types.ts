/** The timings of one entry, in milliseconds. `null` is a timing that a correction or the browser spoiled. */
export interface Sample {
  /** For each character, how long its key was down. */
  hold: (number | null)[];
  /** For each next character, the time from press to press. */
  gap: (number | null)[];
}

export type Device = 'keyboard' | 'touch';

export type Preset = 'relaxed' | 'balanced' | 'strict';

/** A preset's name, or a threshold on the score. */
export type Strictness = Preset | number;

/** An entry that a template keeps: its timings key by key (hold, gap, hold, ...), NaN where one is missing. */
export interface KeptEntry {
  readonly timings: readonly number[];
  /** The tag that it was learned under, or 0. */
  readonly tag: number;
}

/** An owner's rhythm for one text on one kind of device. Plain data; only the first three fields are public. */
export interface Template {
  readonly device: Device;
  /** Characters in the text. */
  readonly length: number;
  /** Best fitness in each generation of the last evolution, from 0 to 1. */
  readonly fitness: number[];
  /** @internal Oldest first. */
  readonly entries: readonly KeptEntry[];
  /** @internal */
  readonly genes: readonly number[];
}

export interface Verdict {
  /** Higher is more like the owner. */
  score: number;
  accepted: boolean;
}
