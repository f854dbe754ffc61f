import type { TryScorer } from '../../rhythm/prepared.js';
import { below, normal, pick, type Random } from '../../rhythm/random.js';
import { logistic, mean } from '../../rhythm/statistics.js';
import { fromLog, isUsable, lengthOf, MAX_TRIES, MISSING, timingsOf, toLog } from '../../rhythm/timings.js';
import type { Sample, Timings } from '../../rhythm/types.js';
import { bestPooled } from '../../rhythm/verdict.js';
import { medianSample } from './recordings.js';

const GUESSES = 120;
const LARGEST_GROUP = 12;
/** The search is drawn to accounts that it misses by about this many points. */
const SOFTNESS = 1.5;

/** An account that a script can practise on: its template's scores, and its owner's latest entries. */
export interface Studied {
  scoreTries: TryScorer;
  recent: Sample[];
}

export interface Search {
  threshold: number;
  steps: number;
  random: Random;
}

function medianOf(samples: Sample[]): Timings {
  return timingsOf(medianSample(samples), lengthOf(samples[0]));
}

function changeLogs(timings: Timings, change: (log: number, j: number) => number): Timings {
  return timings.map((ms, j) => (ms === MISSING ? ms : fromLog(change(toLog(ms), j)) | 0));
}

/** Multiplies each timing's distance from the mean of its kind. */
function exaggerate(timings: Timings, by: number): Timings {
  const levels = [0, 1].map((kind) => mean(timings.filter((ms, j) => j % 2 === kind && ms !== MISSING).map(toLog)));
  return changeLogs(timings, (log, j) => levels[j % 2]! + by * (log - levels[j % 2]!));
}

/** The typical entry of a few people who type alike, perhaps exaggerated. */
function drawGuess(people: readonly Studied[], random: Random): Timings {
  const start = medianOf(pick(people, random).recent);
  const nearest = people
    .map((person) => ({ person, score: person.scoreTries([start])[0]! }))
    .sort((a, b) => b.score - a.score)
    .slice(0, 2 + below(LARGEST_GROUP - 1, random));
  return exaggerate(medianOf(nearest.flatMap(({ person }) => person.recent)), pick([1, 1, 1.15, 1.35], random));
}

function vary(timings: Timings, guesses: readonly Timings[], random: Random): Timings {
  const [at, size, other] = [below(timings.length, random), normal(random), pick(guesses, random)];
  const moves: (() => Timings)[] = [
    () => changeLogs(timings, (log) => (random() < 0.1 ? log + 0.15 * normal(random) : log)),
    () => changeLogs(timings, (log, j) => (j === at ? log + 0.3 * size : log)),
    () => changeLogs(timings, (log, j) => (j % 2 === at % 2 ? log + 0.07 * size : log)),
    () => changeLogs(timings, (log, j) => (other[j] === MISSING ? log : log + 0.25 * size * (toLog(other[j]!) - log))),
    () => exaggerate(timings, 1 + 0.12 * size),
    // A timing that no typist would give, or none at all.
    () => timings.with(at, size < 0 ? MISSING : fromLog(5 + 1.5 * normal(random)) | 0),
  ];
  const varied = pick(moves, random)();
  return isUsable(varied) ? varied : timings;
}

/**
 * A script that has the password, the matcher and other people's recordings of the text, but none of its victims'.
 * It picks the three guesses that come nearest to opening the accounts of `people`, and then climbs from them.
 */
export function tuneScript(people: readonly Studied[], { threshold, steps, random }: Search): Timings[] {
  const rate = (tries: Timings[]): { tries: Timings[]; rating: number } => ({
    tries,
    rating: mean(people.map(({ scoreTries }) => logistic((bestPooled(scoreTries, tries) - threshold) / SOFTNESS))),
  });
  const guesses = Array.from({ length: Math.min(GUESSES, Math.ceil(steps / 4)) }, () => drawGuess(people, random));
  let best = { tries: [] as Timings[], rating: 0 };
  // The first try counts most, since each later one is pooled with it. So it is tuned first, and alone.
  for (const share of [0.6, 0.2, 0.2].slice(0, MAX_TRIES)) {
    const earlier = best.tries;
    best = guesses.map((guess) => rate([...earlier, guess])).reduce((a, b) => (b.rating > a.rating ? b : a));
    for (let step = 0; step < share * steps; step++) {
      const varied = rate([...earlier, vary(best.tries.at(-1)!, guesses, random)]);
      if (varied.rating > best.rating) best = varied;
    }
  }
  return best.tries;
}
