import { mapTimings, withCoarseTimer, withoutHolds, withTypo } from '../../src/evaluate/rhythm/distortions.js';
import type { DataSet, RecordedAccount } from '../../src/evaluate/rhythm/recordings.js';
import { capacityFor } from '../../src/rhythm/codec.js';
import { MIN_COHORT, summariseCohort } from '../../src/rhythm/cohort.js';
import { below, normal, pick, type Random } from '../../src/rhythm/random.js';
import { fromLog, lengthOf, MAX_TRIES, MISSING, timingsOf, toLog } from '../../src/rhythm/timings.js';
import type { Device, Sample, Timings } from '../../src/rhythm/types.js';
import {
  estimateTypical,
  isDigit,
  keysOf,
  type TextModel,
  type TypicalTimings,
  typicalOfCohort,
  UNCERTAINTY,
} from '../../src/rhythm/typical.js';
import { drawForgery, drawMadeUpTries } from './forgeries.js';
import { typicalOfOthers } from './typical-of-others.js';

/** Beside their next entries, owners also try entries from up to this far ahead, as after a long absence. */
const FAR_AHEAD = 200;
/** Half of the texts are changed a little, and half this much. */
const STRONG_CHANGE = 1.1;
/**
 * People type a number more alike than a word, and a known browser's score is not told the text. So these strangers
 * count for more, and the networks learn to be stricter where the timings look like a number's.
 */
const NUMBER_WEIGHT = 2.5;
const NOVICE_ENTRIES = 5;
const INTRUDED_SHARE = 0.1;
/** The shares of episodes in which the typical timings come from a cohort, and from the text. The rest have neither. */
const COHORT_SHARE = 0.2;
const TEXT_SHARE = 0.36;
/** The share of cohorts that are fakes, so that the networks do not turn on the owner when one is. */
const FAKE_SHARE = 0.05;

/** Up to three tries by one person or script. */
export interface Attempt {
  tries: Timings[];
  /** A novice is a stranger who is new to the text. A trick is a script's search for odd timings. */
  by: 'owner' | 'stranger' | 'novice' | 'script' | 'trick';
  /** How much it counts beside others of its kind. */
  weight: number;
}

/** One moment in the life of an account: what its template holds, and who tries to sign in. */
export interface Episode {
  device: Device;
  entries: Timings[];
  typical: TypicalTimings;
  attempts: Attempt[];
}

/** Another text, made out of a part of a recorded one by making each key quicker or slower for everyone alike. */
interface Variant {
  /** Where the part begins, and its length, in keys. */
  first: number;
  length: number;
  /** For each timing, the share of its change that an estimate from the text would foresee, on the log scale. */
  foreseen: number[];
  retype(sample: Sample): Timings;
}

/** Without variants the networks learn the few recorded texts, and credit an awkward text's slowness to its owner. */
function drawVariant(recordedLength: number, device: Device, random: Random): Variant {
  const shortest = Math.min(recordedLength, random() < 0.1 ? 2 : 6);
  const length = random() < 0.45 ? recordedLength : shortest + below(recordedLength - shortest + 1, random);
  const first = below(recordedLength - length + 1, random);
  const strength = random() < 0.5 ? 0.3 : STRONG_CHANGE;
  const drawChanges = (share: number): number[] => {
    const overall = [0.12 * normal(random), 0.2 * normal(random)];
    const change = (j: number): number => overall[j % 2]! + (j % 2 ? 0.2 : 0.06) * normal(random);
    return Array.from({ length: 2 * length - 1 }, (_, j) => Math.sqrt(share) * strength * change(j));
  };
  const [foreseen, unforeseen] = [drawChanges(0.7), drawChanges(0.3)];
  const hasLongHolds = random() < 0.15;
  const factors = foreseen.map((change, j) =>
    Math.exp(change + unforeseen[j]! + (hasLongHolds && j % 2 === 0 && random() < 0.25 ? 0.5 + random() : 0)),
  );
  const dropsHolds = random() < (device === 'touch' ? 0.5 : 0.03);
  const isCoarse = random() < 0.06;
  const stretch = (values: (number | null)[], kind: number): (number | null)[] =>
    values
      .slice(first, first + length - kind)
      .map((ms, i) => (ms === null ? null : Math.min(ms * factors[2 * i + kind]!, 60_000)));

  function retype(recorded: Sample): Timings {
    let sample: Sample = { hold: stretch(recorded.hold, 0), gap: stretch(recorded.gap, 1) };
    if (dropsHolds) sample = withoutHolds(sample);
    if (isCoarse) sample = withCoarseTimer(sample, random);
    if (length > 4 && random() < 0.04) sample = withTypo(sample, random);
    return timingsOf(sample, length);
  }
  return { first, length, foreseen, retype };
}

/** The entries that a template would hold at some moment, and the position of the owner's next entry. */
export function drawHistory({ own, sittings }: RecordedAccount, random: Random): { kept: Sample[]; next: number } {
  const last = own.length - MAX_TRIES;
  if (last < 16 || random() < 0.12) {
    const next = Math.min(last, 4 + below(4, random));
    return { kept: own.slice(0, next), next };
  }
  const start = random() < 0.6 ? 0 : below(last - 15, random);
  let next = start + 8 + Math.floor((last - start - 7) * random() ** 1.5);
  if (random() < 0.3) {
    const newDay = sittings.findIndex((sitting, i) => i >= next && i <= last && sitting !== sittings[i - 1]);
    if (newDay >= 0) next = newDay;
  }
  const stride = random() < 0.5 ? 3 : 1;
  const enrolled = random() < 0.5 ? 4 : 8;
  return { kept: own.slice(start, next).filter((_, i) => i < enrolled || (i - enrolled) % stride === 0), next };
}

/** A stranger's tries: as practised as the owner, new to the text, or anywhere between. */
function drawTries(entries: Sample[], practice: number, random: Random): Sample[] {
  const latest = Math.max(0, entries.length - MAX_TRIES);
  const way = random();
  const from =
    way < 0.3 && practice <= latest
      ? practice
      : below(way < 0.75 ? Math.min(NOVICE_ENTRIES, latest + 1) : latest + 1, random);
  return entries.slice(from, from + MAX_TRIES);
}

/** Accounts with more entries are drawn more often, but not in proportion. */
export function drawAccount({ accounts }: DataSet, random: Random): RecordedAccount {
  const most = Math.max(...accounts.map(({ own }) => own.length));
  for (;;) {
    const account = pick(accounts, random);
    if (random() ** 2 < account.own.length / most) return account;
  }
}

/** Copies of one entry, perhaps made absurd first. */
function fakeCohort(cohort: Timings[], random: Random): Timings[] {
  const slower = pick([0, 1], random) * normal(random);
  const scatter = pick([0, 0.5], random);
  const fake = pick(cohort, random).map((ms) =>
    ms === MISSING ? ms : fromLog(toLog(ms) + slower + scatter * normal(random)),
  );
  return cohort.map(() => fake);
}

/** The estimate from the recorded characters, or else the true typical timings with an estimate's errors. */
function drawEstimate(model: TextModel, account: RecordedAccount, device: Device, random: Random): TypicalTimings {
  const length = lengthOf(account.own[0]);
  const keys = keysOf(account.text, length);
  if (keys && random() < 0.6) return estimateTypical(model, keys, length, device);
  const otherKeysShare = random();
  const levelErrors = [0.06 * normal(random), 0.12 * normal(random)];
  const truth = typicalOfOthers(account);
  const uncertainty = truth.map((_, j) => UNCERTAINTY[random() < otherKeysShare ? 'otherKeys' : 'prose'][j % 2]!);
  const centre = truth.map((log, j) => {
    const level = model.levels[device][j % 2]!;
    return level + 0.7 * ((log || level) - level) + levelErrors[j % 2]! + 0.6 * uncertainty[j]! * normal(random);
  });
  return { centre, uncertainty };
}

/** A moment to train on, varied so that no two are of quite the same text. */
export function drawEpisode(set: DataSet, model: TextModel, random: Random): Episode {
  const account = drawAccount(set, random);
  const { own, others } = account;
  const { first, length, foreseen, retype } = drawVariant(lengthOf(own[0]), set.device, random);
  const { kept, next } = drawHistory(account, random);
  const isNumberText = [...(account.text ?? '')].filter(isDigit).length > 0.75 * lengthOf(own[0]);
  const attempt = (tries: Sample[], by: Attempt['by']): Attempt => ({
    tries: tries.map(retype),
    by,
    weight: (by === 'stranger' || by === 'novice') && isNumberText ? NUMBER_WEIGHT : 1,
  });

  const later = next + below(Math.min(own.length - MAX_TRIES - next + 1, random() < 0.4 ? 12 : FAR_AHEAD), random);
  const strangers = Array.from({ length: 3 }, () => pick(others, random));
  // A stranger who once got in has left entries in the template, and must stay a stranger.
  const intruded =
    random() < INTRUDED_SHARE && kept.length >= 8
      ? drawTries(strangers[0]!, next, random).slice(0, 1 + below(MAX_TRIES, random))
      : [];
  const attempts = [
    ...[next, later].map((from) => attempt(own.slice(from, from + MAX_TRIES), 'owner')),
    ...strangers.flatMap((entries) => {
      const tries = drawTries(entries, next, random).filter((sample) => !intruded.includes(sample));
      return tries.length ? [attempt(tries, entries.indexOf(tries[0]!) < NOVICE_ENTRIES ? 'novice' : 'stranger')] : [];
    }),
    attempt(drawForgery(account, kept.at(-1)!, random), 'script'),
  ];
  const entries = [...kept, ...intruded].slice(-capacityFor(foreseen.length)).map(retype);

  let typical = estimateTypical(model, undefined, length, set.device);
  const basis = random();
  const members = others.filter((typist) => !strangers.includes(typist));
  if (basis < COHORT_SHARE && members.length >= MIN_COHORT) {
    const drawMember = (): Timings => retype(pick(pick(members, random), random));
    const cohort = Array.from({ length: MIN_COHORT + below(40, random) }, drawMember);
    typical = typicalOfCohort(summariseCohort(random() < FAKE_SHARE ? fakeCohort(cohort, random) : cohort), typical);
  } else if (basis > 1 - TEXT_SHARE) {
    const { centre, uncertainty } = drawEstimate(model, account, set.device, random);
    typical = {
      centre: foreseen.map((change, j) => centre[2 * first + j]! + change),
      uncertainty: foreseen.map((_, j) => uncertainty[2 * first + j]!),
    };
  }
  return { device: set.device, entries, typical, attempts };
}

/**
 * Simulated typists far steadier than any recorded one, as a test script or a macro keyboard is.
 * They keep the networks sensible where the recordings say nothing.
 */
export function simulateSteadySet(device: Device, random: Random): DataSet {
  const accounts = Array.from({ length: 200 }, (): RecordedAccount => {
    const length = 8 + below(25, random);
    const typist = (count: number): Sample[] => {
      const habit = drawMadeUpTries({ hold: Array(length).fill(0), gap: Array(length - 1).fill(0) }, random)[0]!;
      const jitter = 3 + 25 * random();
      return Array.from({ length: count }, () => mapTimings(habit, (ms) => ms + jitter * (2 * random() - 1)));
    };
    const own = typist(24);
    return {
      typist: 'script',
      label: '',
      own,
      sittings: own.map(() => '1'),
      others: Array.from({ length: 14 }, () => typist(MAX_TRIES)),
    };
  });
  return { name: 'simulated', device, accounts };
}
