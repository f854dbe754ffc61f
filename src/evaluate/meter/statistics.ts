export const BINS = 20;

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** How many scores from 0 to 10 fall in each bin. */
export function countByBin(scores: readonly number[]): number[] {
  const counts = new Array<number>(BINS).fill(0);
  for (const score of scores) counts[Math.min(BINS - 1, Math.floor((score * BINS) / 10))]!++;
  return counts;
}

/** The Kullback-Leibler divergence of `q` from `p`, in nats. Half a count is added to each bin, so it is finite. */
export function measureDivergence(p: readonly number[], q: readonly number[]): number {
  const smooth = (counts: readonly number[]): number[] =>
    counts.map((count) => (count + 0.5) / (sum(counts) + counts.length / 2));
  const shares = smooth(q);
  return sum(smooth(p).map((share, bin) => share * Math.log(share / shares[bin]!)));
}

/** The paper's Overall Goodness Score: the product, negative unless easier attacks are told apart better. */
export function scoreGoodness(bruteForce: number, wordList: number, rules: number): number {
  return bruteForce * wordList * rules * (bruteForce > wordList && wordList > rules ? 1 : -1);
}

/** Each value's place among all the weight, centred on 0. Equal values share their middle place. */
function centreRanks(values: readonly number[], weights: readonly number[]): number[] {
  const masses = new Map<number, number>();
  values.forEach((value, i) => {
    masses.set(value, (masses.get(value) ?? 0) + weights[i]!);
  });
  const places = new Map<number, number>();
  let place = -sum(weights) / 2;
  for (const value of Float64Array.from(masses.keys()).sort()) {
    places.set(value, place + masses.get(value)! / 2);
    place += masses.get(value)!;
  }
  return values.map((value) => places.get(value)!);
}

/** Spearman's rank correlation, in which each pair counts as often as its weight. */
export function correlateRanks(a: readonly number[], b: readonly number[], weights: readonly number[]): number {
  const [ranksA, ranksB] = [centreRanks(a, weights), centreRanks(b, weights)];
  const moment = (x: number[], y: number[]): number => sum(weights.map((weight, i) => weight * x[i]! * y[i]!));
  return moment(ranksA, ranksB) / Math.sqrt(moment(ranksA, ranksA) * moment(ranksB, ranksB));
}
