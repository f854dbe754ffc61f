import { mapTimings } from '../../src/evaluate/rhythm/distortions.js';
import { medianSample, type RecordedAccount } from '../../src/evaluate/rhythm/recordings.js';
import { below, normal, pick, type Random } from '../../src/rhythm/random.js';
import { mean } from '../../src/rhythm/statistics.js';
import { fromLog, MAX_TRIES, toLog } from '../../src/rhythm/timings.js';
import type { Sample } from '../../src/rhythm/types.js';
import { averagesOfOthers } from './typical-of-others.js';

/** How many averages of like typists are kept for each account, and the most people in one. */
const GROUPS = 40;
const LARGEST_GROUP = 9;
/** The run of entries that stands for one typist in a group. */
const RUN = 6;
/** A script sends the best of this many groups, as its search would. */
const CHOICES = 4;

const groupAverages = new WeakMap<RecordedAccount, Sample[]>();

function logOf(ms: number): number {
  return toLog(Math.round(ms));
}

const logs = new WeakMap<Sample, Float64Array>();

/** A sample on the log scale, with NaN where a timing is missing. */
function logsOf(sample: Sample): Float64Array {
  return logs.getOrInsertComputed(sample, ({ hold, gap }) =>
    Float64Array.from([...hold, ...gap], (ms) => (ms === null ? Number.NaN : logOf(ms))),
  );
}

function distanceBetween(a: Sample, b: Sample): number {
  const [from, to] = [logsOf(a), logsOf(b)];
  let sum = 0;
  for (let i = 0; i < from.length; i++) sum += Math.abs(from[i]! - to[i]!) || 0;
  return sum;
}

function closestTo(aim: Sample, samples: Sample[]): Sample[] {
  return samples
    .map((sample) => ({ sample, distance: distanceBetween(sample, aim) }))
    .sort((a, b) => a.distance - b.distance)
    .map(({ sample }) => sample);
}

/** The typical entries of small groups of people who type alike. The account's owner is in none. */
function groupsOf(account: RecordedAccount, random: Random): Sample[] {
  if (!groupAverages.has(account)) {
    const { others } = account;
    const people = Array.from({ length: Math.max(others.length, 30) }, (_, i) => {
      const entries = others[i % others.length]!;
      const from = below(Math.max(1, entries.length - RUN + 1), random);
      return medianSample(entries.slice(from, from + RUN));
    });
    const draw = (): Sample =>
      medianSample(closestTo(pick(people, random), people).slice(0, 2 + below(LARGEST_GROUP - 1, random)));
    groupAverages.set(account, Array.from({ length: GROUPS }, draw));
  }
  return groupAverages.get(account)!;
}

/** Timings that no typist made: all alike, or scattered widely. */
export function drawMadeUpTries(like: Sample, random: Random): Sample[] {
  const scatter = pick([0, 0.1, 0.3, 1], random);
  const around = (values: (number | null)[], usual: number): number[] => {
    const level = usual * Math.exp(0.5 * normal(random));
    return values.map(() => level * Math.exp(scatter * normal(random)));
  };
  return Array.from({ length: MAX_TRIES }, () => ({ hold: around(like.hold, 90), gap: around(like.gap, 190) }));
}

/** Makes the slow keys slower and the quick ones quicker, which hides how even an average is. */
function caricature(sample: Sample, exaggeration: number): Sample {
  const stretch = (values: (number | null)[]): (number | null)[] => {
    const level = mean(values.filter((ms) => ms !== null).map(logOf));
    return values.map((ms) => (ms === null ? null : fromLog(level + exaggeration * (logOf(ms) - level))));
  };
  return { hold: stretch(sample.hold), gap: stretch(sample.gap) };
}

/** The tries of a script that has other people's recordings of the text. `owner` picks those that come nearest. */
export function drawForgery(account: RecordedAccount, owner: Sample, random: Random): Sample[] {
  const way = random();
  if (way < 0.1) return drawMadeUpTries(owner, random);
  const source = way < 0.3 ? averagesOfOthers(account) : groupsOf(account, random);
  const choose = (): Sample =>
    closestTo(
      owner,
      Array.from({ length: 1 + below(CHOICES, random) }, () => pick(source, random)),
    )[0]!;
  const noise = random() < 0.5 ? 0 : 0.15 * random();
  const exaggeration = random() < 0.5 ? 1 : 1 + 0.7 * random();
  return Array.from({ length: MAX_TRIES }, () =>
    mapTimings(caricature(choose(), exaggeration), (ms) => ms * Math.exp(noise * normal(random))),
  );
}
