/** The timings of one entry, in milliseconds. `null` is a timing that a correction or the browser spoiled. */
export interface Sample {
  /** For each character, how long its key was down. */
  hold: (number | null)[];
  /** For each next character, the time from press to press. */
  gap: (number | null)[];
}

export type Device = 'keyboard' | 'touch';

export type Preset = 'relaxed' | 'balanced' | 'strict';

/** A browser is known once the owner has enrolled or given a strong proof in it. Every other one is new. */
export type Browser = 'known' | 'new';

/** A preset's name, or a number that is added to both thresholds. 0 is `balanced`. */
export type Strictness = Preset | number;

/** A sample in whole milliseconds, key by key (hold, gap, hold, ...), with -1 where a timing is missing. */
export type Timings = readonly number[];

/** An entry that a template keeps. */
export interface KeptEntry {
  readonly timings: Timings;
  /** The tag that it was learned under, or 0. */
  readonly tag: number;
}

/** What a template keeps of other people's entries: three numbers for each timing, and no entry. */
export interface CohortSummary {
  /** In thousandths of the log scale. */
  readonly centre: readonly number[];
  /** In thousandths of the log scale. */
  readonly spread: readonly number[];
  /** A margin, and then a weight for each timing. */
  readonly genes: readonly number[];
}

/** An owner's rhythm for one text on one kind of device. Plain data; only the first three fields are public. */
export interface Template {
  readonly device: Device;
  /** Characters in the text. */
  readonly length: number;
  /** For each generation of the last evolution, the share of neutral genes' loss that its best genes removed. */
  readonly fitness: number[];
  /** Private. Oldest first. */
  readonly entries: readonly KeptEntry[];
  /** Private. A margin, and then a weight and an interval for each timing, a byte each. */
  readonly genes: readonly number[];
  /** Private. */
  readonly cohort: CohortSummary | null;
  /** Private. Seeds the next evolution. */
  readonly seed: number;
  /** Private. Entries learned since the last evolution. */
  readonly unevolved: number;
}

/** An entry made to sign in, with the template of its text and device. */
export interface Try {
  template: Template;
  sample: Sample;
  /** What was typed, one character for each key. */
  text?: string;
}

export interface VerifyOptions {
  strictness?: Strictness;
  /** `'new'`, the strict verdict, by default. */
  browser?: Browser;
}

export interface Verdict {
  /** Higher is more like the owner. */
  score: number;
  accepted: boolean;
}

/** Who has the password: someone who types it, or a script that sends timings tuned on other people's typing. */
export type Attacker = 'person' | 'script';
