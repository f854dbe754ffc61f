// Anyone can register accounts and sign in to them, so no figure may follow a few accounts, or new ones, unnoticed.
import { CLUSTERS, type Tally } from '../../store/daily-stats.js';
import { type Cluster, type Figure, figureOf, MIN_CLUSTERS, MIN_COUNT, sum } from './figure.js';

/** A cluster with this many times the median cluster's sign-ins is left out of the rates. */
const BUSY_FACTOR = 5;
const FEW_CLUSTERS = 3;
/** Accounts sway a figure if leaving them out moves it by this factor, and by more than chance would. */
const SWAY_FACTOR = 1.5;

/** The same figure with some accounts left out. */
export interface Comparison {
  accounts: NonNullable<Figure['without']>['accounts'];
  figure: Figure;
}

/** The clusters in which some account signs in far more often than accounts do. */
export function findBusyClusters(tallies: Tally[]): number[] {
  const counts = Array.from({ length: CLUSTERS }, (_, i) => sum(tallies.map(({ clusters }) => clusters[i]!)));
  const used = counts.filter(Boolean).sort((a, b) => a - b);
  if (used.length < MIN_CLUSTERS) return [];
  const most = Math.max(MIN_COUNT, BUSY_FACTOR * used[Math.floor(used.length / 2)]!);
  return counts.flatMap((count, i) => (count > most ? [i] : []));
}

/** Scores are not kept by cluster, so each tally's are thinned by the share of its sign-ins that is left out. */
export function withoutClusters(tallies: Tally[], leftOut: number[]): Tally[] {
  if (leftOut.length === 0) return tallies;
  return tallies.map((tally) => {
    const clusters = tally.clusters.map((count, i) => (leftOut.includes(i) ? 0 : count));
    const share = sum(clusters) / (sum(tally.clusters) || 1);
    return { ...tally, clusters, bins: tally.bins.map((count) => share * count) };
  });
}

/** The figure without the few clusters that raise it most, and without those that lower it most. */
export function withoutFewClusters({ source, rate }: Figure, clusters: Cluster[]): Comparison[] {
  const excess = ({ events, count }: Cluster): number => events - (rate ?? 0) * count;
  const sorted = clusters.toSorted((a, b) => excess(a) - excess(b));
  return [sorted.slice(0, -FEW_CLUSTERS), sorted.slice(FEW_CLUSTERS)].map((rest) => ({
    accounts: 'few',
    figure: figureOf(source, rest),
  }));
}

function sways(whole: Figure, { accounts, figure: rest }: Comparison): boolean {
  if (accounts === 'new' && rest.count <= whole.count / 2) return true;
  if (rest.tooFew || (rest.low <= whole.rate! && whole.rate! <= rest.high)) return false;
  return Math.max(whole.rate!, rest.rate!) >= SWAY_FACTOR * Math.min(whole.rate!, rest.rate!);
}

/** Notes on a figure the first of the comparisons that sways it, preferring one that leaves enough to give a rate. */
export function noteSway(whole: Figure, comparisons: Comparison[]): Figure {
  const swaying = whole.tooFew ? [] : comparisons.filter((comparison) => sways(whole, comparison));
  const found = swaying.find(({ figure }) => !figure.tooFew) ?? swaying[0];
  if (!found) return whole;
  return { ...whole, without: { accounts: found.accounts, rate: found.figure.tooFew ? null : found.figure.rate } };
}
