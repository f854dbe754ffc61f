import { capacityFor } from '../../src/rhythm/codec.js';
import { mapTimings, withCoarseTimer, withoutHolds, withTypo } from '../../src/rhythm/distortions.js';
import { below, normal, pick, type Random } from '../../src/rhythm/random.js';
import { type DataSet, forgeAverages, type RecordedAccount } from '../../src/rhythm/recordings.js';
import { mean } from '../../src/rhythm/statistics.js';
import { fromLog, timingsOf, toLog } from '../../src/rhythm/timings.js';
import type { Device, Sample, Timings } from '../../src/rhythm/types.js';
import { MAX_TRIES } from '../../src/rhythm/verdict.js';

/** Beside their next entries, owners also try entries from up to this far ahead, as after a long absence. */
const FAR_AHEAD = 150;
/** Half of the texts are changed a little, and half this much. */
const STRONG_CHANGE = 1.3;
const INTRUDED_SHARE = 0.1;
const WEIGHTS: Record<Attempt['by'], number> = { owner: 1.5, stranger: 1, script: 0.8 };

/** Up to three tries by one person or script, and what it costs to get them wrong. */
export interface Attempt {
  tries: Timings[];
  by: 'owner' | 'stranger' | 'script';
  weight: number;
}

/** One moment in the life of an account: what its template holds, and who tries to sign in. */
export interface Episode {
  device: Device;
  entries: Timings[];
  attempts: Attempt[];
  /** One entry from each of some people who make no attempt. Empty where there are too few. */
  drawCohort: () => Timings[];
}

const forgeries = new WeakMap<RecordedAccount, Sample[]>();

/**
 * Makes another text out of a recorded one: a part of it, with each key quicker or slower for everyone alike.
 * Without this the network learns the few recorded texts, and credits an awkward text's slowness to its owner.
 */
function drawText(length: number, device: Device, random: Random): (sample: Sample) => Timings {
  const shortest = Math.min(length, random() < 0.1 ? 2 : 6);
  const keys = random() < 0.45 ? length : shortest + below(length - shortest + 1, random);
  const first = below(length - keys + 1, random);
  const strength = random() < 0.5 ? 0.3 : STRONG_CHANGE;
  const factors = (overall: number, each: number): number[] => {
    const shared = overall * normal(random);
    return Array.from({ length: keys }, () => Math.exp(strength * (shared + each * normal(random))));
  };
  const hasLongHolds = random() < 0.2;
  const holds = factors(0.12, 0.06).map((f) => (hasLongHolds && random() < 0.25 ? f * Math.exp(0.5 + random()) : f));
  const gaps = factors(0.2, 0.2);
  const dropsHolds = random() < (device === 'touch' ? 0.45 : 0.03);
  const isCoarse = random() < 0.06;
  const stretch = (values: (number | null)[], count: number, by: number[]): (number | null)[] =>
    values.slice(first, first + count).map((ms, i) => (ms === null ? null : Math.min(ms * by[i]!, 60_000)));

  return (recorded: Sample): Timings => {
    let sample: Sample = { hold: stretch(recorded.hold, keys, holds), gap: stretch(recorded.gap, keys - 1, gaps) };
    if (dropsHolds) sample = withoutHolds(sample);
    if (isCoarse) sample = withCoarseTimer(sample, random);
    if (keys > 4 && random() < 0.04) sample = withTypo(sample, random);
    return timingsOf(sample, keys);
  };
}

/** The entries that a template would hold at some moment, and the position of the owner's next entry. */
function drawHistory({ own, sittings }: RecordedAccount, random: Random): { kept: Sample[]; next: number } {
  const last = own.length - MAX_TRIES;
  if (last < 16) {
    const next = Math.min(last, 5 + below(3, random));
    return { kept: own.slice(0, next), next };
  }
  const start = random() < 0.6 ? 0 : below(last - 15, random);
  let next = start + 8 + Math.floor((last - start - 7) * random() ** 1.5);
  if (random() < 0.3) {
    const newDay = sittings.findIndex((sitting, i) => i >= next && i <= last && sitting !== sittings[i - 1]);
    if (newDay >= 0) next = newDay;
  }
  const stride = random() < 0.5 ? 3 : 1;
  return { kept: own.slice(start, next).filter((_, i) => i < 8 || (i - 8) % stride === 0), next };
}

/** A stranger's tries: as practised as the owner, new to the text, or anywhere between. */
function drawTries(entries: Sample[], practice: number, random: Random): Sample[] {
  const latest = Math.max(0, entries.length - MAX_TRIES);
  const way = random();
  const from =
    way < 0.3 && practice <= latest ? practice : below(way < 0.7 ? Math.min(5, latest + 1) : latest + 1, random);
  return entries.slice(from, from + MAX_TRIES);
}

/** Timings that no typist made: all alike, or scattered widely. */
function drawScript(like: Sample, random: Random): Sample[] {
  const scatter = pick([0, 0.1, 0.3, 1], random);
  const around = (values: (number | null)[], usual: number): number[] => {
    const level = usual * Math.exp(0.5 * normal(random));
    return values.map(() => level * Math.exp(scatter * normal(random)));
  };
  return Array.from({ length: MAX_TRIES }, () => ({ hold: around(like.hold, 90), gap: around(like.gap, 190) }));
}

function averagesOf(account: RecordedAccount): Sample[] {
  if (!forgeries.has(account)) forgeries.set(account, forgeAverages(account.others));
  return forgeries.get(account)!;
}

/** Makes the slow keys slower and the quick ones quicker, which hides how even an average is. */
function caricature(sample: Sample, exaggeration: number): Sample {
  const stretch = (values: (number | null)[]): (number | null)[] => {
    const level = mean(values.filter((ms) => ms !== null).map((ms) => toLog(Math.round(ms))));
    return values.map((ms) => (ms === null ? null : fromLog(level + exaggeration * (toLog(Math.round(ms)) - level))));
  };
  return { hold: stretch(sample.hold), gap: stretch(sample.gap) };
}

function drawForgery(account: RecordedAccount, random: Random): Sample[] {
  if (random() < 0.2) return drawScript(account.own[0]!, random);
  const averages = averagesOf(account);
  const noise = random() < 0.6 ? 0 : 0.15 * random();
  const tries = random() < 0.6 ? averages : averages.map(() => pick(averages, random));
  const exaggeration = random() < 0.55 ? 1 : 1 + 1.2 * random();
  return tries.map((sample) =>
    mapTimings(caricature(sample, exaggeration), (ms) => ms * Math.exp(noise * normal(random))),
  );
}

/** Accounts with more entries are drawn more often, but not in proportion. */
function drawAccount({ accounts }: DataSet, random: Random): RecordedAccount {
  const most = Math.max(...accounts.map(({ own }) => own.length));
  for (;;) {
    const account = pick(accounts, random);
    if (random() ** 2 < account.own.length / most) return account;
  }
}

/** A moment just as it was recorded, with strangers who have the owner's practice, and the plain forgery. */
export function drawPlainEpisode(set: DataSet, random: Random): Episode {
  const account = drawAccount(set, random);
  const read = (sample: Sample): Timings => timingsOf(sample, sample.hold.length);
  const { kept, next } = drawHistory(account, random);
  const strangers = Array.from({ length: 4 }, (): Attempt => {
    const entries = pick(account.others, random);
    const from = next + MAX_TRIES <= entries.length ? next : below(Math.max(1, entries.length - MAX_TRIES + 1), random);
    return { tries: entries.slice(from, from + MAX_TRIES).map(read), by: 'stranger', weight: 1 };
  });
  const forgery: Attempt = { tries: averagesOf(account).map(read), by: 'script', weight: 1 };
  const entries = kept.slice(-capacityFor(forgery.tries[0]!.length)).map(read);
  return { device: set.device, entries, attempts: [...strangers, forgery], drawCohort: () => [] };
}

/** A moment to train on, varied so that no two are of quite the same text. */
export function drawEpisode(set: DataSet, random: Random): Episode {
  const account = drawAccount(set, random);
  const { own, others } = account;
  const retype = drawText(own[0]!.hold.length, set.device, random);
  const { kept, next } = drawHistory(account, random);
  const attempt = (tries: Sample[], by: Attempt['by']): Attempt => ({
    tries: tries.map(retype),
    by,
    weight: WEIGHTS[by],
  });

  const later = next + below(Math.min(own.length - MAX_TRIES - next + 1, random() < 0.4 ? 12 : FAR_AHEAD), random);
  const strangers = Array.from({ length: 3 }, () => pick(others, random));
  // A stranger who once got in has left entries in the template, and must stay a stranger.
  const intruded =
    random() < INTRUDED_SHARE ? drawTries(strangers[0]!, next, random).slice(0, 1 + below(MAX_TRIES, random)) : [];
  const attempts = [
    ...[next, later].map((from) => attempt(own.slice(from, from + MAX_TRIES), 'owner')),
    ...strangers
      .map((entries) => drawTries(entries, next, random).filter((sample) => !intruded.includes(sample)))
      .filter((tries) => tries.length > 0)
      .map((tries) => attempt(tries, 'stranger')),
    attempt(drawForgery(account, random), 'script'),
  ];
  const entries = [...kept, ...intruded].slice(-capacityFor(attempts[0]!.tries[0]!.length)).map(retype);
  const drawCohort = (): Timings[] =>
    others.filter((typist) => !strangers.includes(typist)).map((typist) => retype(pick(typist, random)));
  return { device: set.device, entries, attempts, drawCohort };
}

/**
 * Simulated typists far steadier than any recorded one, as a test script or a macro keyboard is.
 * They keep the network sensible where the recordings say nothing.
 */
export function simulateSteadySet(random: Random): DataSet {
  const accounts = Array.from({ length: 400 }, (): RecordedAccount => {
    const length = 8 + below(25, random);
    const typist = (count: number): Sample[] => {
      const habit = drawScript({ hold: Array(length).fill(0), gap: Array(length - 1).fill(0) }, random)[0]!;
      const jitter = 3 + 25 * random();
      return Array.from({ length: count }, () => mapTimings(habit, (ms) => ms + jitter * (2 * random() - 1)));
    };
    const own = typist(24);
    return {
      typist: 'script',
      own,
      sittings: own.map(() => '1'),
      others: Array.from({ length: 6 }, () => typist(MAX_TRIES)),
    };
  });
  return { name: 'simulated', device: 'keyboard', accounts };
}
