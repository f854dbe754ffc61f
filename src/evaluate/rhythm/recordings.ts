import { quantile } from '../../rhythm/statistics.js';
import type { Device, Sample } from '../../rhythm/types.js';

/** One recorded entry. An empty `typist` is an impostor without a name. */
export interface Row {
  text: string;
  typist: string;
  sitting: string;
  sample: Sample;
}

/** One person's recorded entries of one text, in typing order, beside everyone else's entries of it. */
export interface RecordedAccount {
  typist: string;
  /** What the file calls the text, and its characters where they are known. */
  label: string;
  text?: string;
  own: Sample[];
  /** The sitting (day) of each own entry. */
  sittings: string[];
  /** Each other typist's entries, in typing order. */
  others: Sample[][];
}

export interface DataSet {
  name: string;
  device: Device;
  accounts: RecordedAccount[];
}

/** The same set with every sample changed. A list of entries that accounts share is changed once. */
export function mapSamples(set: DataSet, change: (sample: Sample) => Sample): DataSet {
  const changed = new Map<Sample[], Sample[]>();
  const changeAll = (samples: Sample[]): Sample[] => {
    if (!changed.has(samples)) changed.set(samples, samples.map(change));
    return changed.get(samples)!;
  };
  const accounts = set.accounts.map((account) => ({
    ...account,
    own: changeAll(account.own),
    others: account.others.map(changeAll),
  }));
  return { ...set, accounts };
}

/** Entries of other people beyond this many barely move their quantiles. */
const MOST_AVERAGED = 2000;

/** Each timing at a quantile of these entries: by default, their median. */
export function medianSample(samples: readonly Sample[], share = 0.5): Sample {
  const at = (kind: keyof Sample): (number | null)[] =>
    samples[0]![kind].map((_, i) => {
      const known = samples.map((sample) => sample[kind][i]!).filter((ms) => ms !== null);
      return known.length ? quantile(known, share) : null;
    });
  return { hold: at('hold'), gap: at('gap') };
}

/** What a script with no typist would send: other people's usual timings, then quicker ones, then slower ones. */
export function forgeAverages(others: readonly Sample[][]): Sample[] {
  const all = others.flat();
  const samples = all.filter((_, i) => i % Math.ceil(all.length / MOST_AVERAGED) === 0);
  return [0.5, 0.3, 0.7].map((share) => medianSample(samples, share));
}
