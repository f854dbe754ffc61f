/** Where a figure's labels come from: who is taken to have typed, and why. */
export type Source = 'completed' | 'other_users' | 'model' | 'reported' | 'unlabelled' | 'census';

export interface Range {
  rate: number;
  low: number;
  high: number;
}

/** A rate from 0 to 1, with its 95% confidence interval. */
export interface Figure {
  /** Null while there is nothing to count. */
  rate: number | null;
  /** The rate is `events` out of `count`. */
  count: number;
  events: number;
  low: number;
  high: number;
  tooFew: boolean;
  /** While it is `tooFew`: the count that it needs, and from how many accounts. */
  needs?: { count: number; accounts: number };
  source: Source;
  /** Present where some accounts sway the figure. `rate` is the figure without them, or null if too little is left. */
  without?: { accounts: 'few' | 'new' | 'newer'; rate: number | null };
}

/** Trials that may resemble each other, such as one account's. */
export interface Cluster {
  events: number;
  count: number;
}

/** The number of independent trials that some clustered ones are worth, and the quantile for their interval. */
export interface Precision {
  size: number;
  quantile: number;
}

export const MIN_COUNT = 30;
export const MIN_CLUSTERS = 5;
export const NEEDS: NonNullable<Figure['needs']> = { count: MIN_COUNT, accounts: MIN_CLUSTERS };

/** A few events cannot show how they cluster, so this much likeness within a cluster counts as two events' worth. */
const ASSUMED = { correlation: 0.05, events: 2 };

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function totalOf(clusters: Cluster[]): Cluster {
  const total = { events: 0, count: 0 };
  for (const { events, count } of clusters) {
    total.events += events;
    total.count += count;
  }
  return total;
}

const fewestClusters = (groupings: Cluster[][]): number =>
  Math.min(...groupings.map((clusters) => clusters.filter(({ count }) => count > 0).length));

/** The 97.5% point of Student's t. From 4 degrees of freedom on, the series is within 1%. */
function studentQuantile(freedom: number): number {
  return (
    [12.706, 4.303, 3.182][Math.max(freedom, 1) - 1] ??
    1.96 + 2.372 / freedom + 2.823 / freedom ** 2 + 2.556 / freedom ** 3
  );
}

/** The variance of the rate across clusters, over what independent trials would give. It is never taken below 1. */
function designEffect(all: Cluster[]): number {
  const clusters = all.filter(({ count }) => count > 0);
  const { events, count } = totalOf(clusters);
  if (clusters.length < 2) return Math.max(1, count);
  const assumed = 1 + ASSUMED.correlation * (count / clusters.length - 1);
  const rarer = Math.min(events, count - events);
  if (rarer === 0) return assumed;
  const rate = events / count;
  // A large cluster pulls the rate toward its own, which hides its residual. The divisor undoes that.
  const squares = sum(clusters.map((each) => (each.events - rate * each.count) ** 2 / (1 - each.count / count)));
  const seen = Math.max(1, squares / (count * rate * (1 - rate)));
  return (rarer * seen + ASSUMED.events * assumed) / (rarer + ASSUMED.events);
}

/** Each grouping splits the same trials in another way, such as by template and by typist. Their effects add up. */
export function precisionOf(...groupings: Cluster[][]): Precision {
  const effect = 1 + sum(groupings.map((clusters) => designEffect(clusters) - 1));
  return { size: totalOf(groupings[0]!).count / effect, quantile: studentQuantile(fewestClusters(groupings) - 1) };
}

/** Wilson's interval. */
export function rangeOf(rate: number, { size, quantile }: Precision): Range {
  if (size === 0) return { rate, low: 0, high: 1 };
  const pull = quantile ** 2 / size;
  const centre = (rate + pull / 2) / (1 + pull);
  const half = Math.sqrt(pull * rate * (1 - rate) + pull ** 2 / 4) / (1 + pull);
  return { rate, low: rate === 0 ? 0 : centre - half, high: rate === 1 ? 1 : centre + half };
}

export function figureOf(source: Source, ...groupings: Cluster[][]): Figure {
  const { events, count } = totalOf(groupings[0]!);
  const { rate, low, high } = rangeOf(count && events / count, precisionOf(...groupings));
  const tooFew = count < MIN_COUNT || fewestClusters(groupings) < MIN_CLUSTERS;
  return { rate: count ? rate : null, count, events, low, high, tooFew, ...(tooFew && { needs: NEEDS }), source };
}

/** A share of everyone, which has no sampling error. */
export function censusOf(events: number, count: number): Figure {
  const rate = count ? events / count : null;
  return { rate, count, events, low: rate ?? 0, high: rate ?? 1, tooFew: count === 0, source: 'census' };
}
