import type { Profile } from './profile.js';
import { normal, type Random } from './random.js';
import { fromLog, GAP, MISSING } from './timings.js';
import type { Timings } from './types.js';

/** How people differ in their holds, or in their gaps. Spreads are standard deviations on the log scale. */
export interface KindPopulation {
  /** A person's mean timing, and how it varies between people. */
  level: number;
  levelSpread: number;
  /** How a person's timings vary from key to key. */
  relief: number;
  /** How one timing varies between a person's entries, alone and together with the rest of the entry. */
  noise: number;
  tempoNoise: number;
  /** How much of the owner's level a stranger shares by typing the same text, and how the rest varies. */
  sharedLevel: number;
  strangerLevelSpread: number;
  /** The same for the pattern of slow and quick keys. */
  sharedPattern: number;
  strangerPatternSpread: number;
}

/** For holds and for gaps. */
export type Population = KindPopulation[];

/** A modelled person's centre for each timing, on the log scale. NaN for a timing that they never give. */
export type Habit = number[];

/** The share of gaps that hold a hesitation, and its mean size on the log scale. */
const HESITATIONS = 0.04;
const HESITATION_SIZE = 0.4;

export function drawHabit(population: Population, size: number, random: Random): Habit {
  const levels = population.map(({ level, levelSpread }) => level + levelSpread * normal(random));
  return Array.from({ length: size }, (_, j) => levels[j % 2]! + population[j % 2]!.relief * normal(random));
}

/**
 * The average typist of the owner's text. The text is unknown, but part of the owner's rhythm is the text's: a slow
 * pair of keys is slow for everyone.
 */
export function averageHabit(population: Population, { columns, kinds }: Profile): Habit {
  return columns.map(({ presence, centre }, j) => {
    const { level, sharedLevel, sharedPattern } = population[j % 2]!;
    const ownLevel = kinds[j % 2]!.level;
    return presence ? level + sharedLevel * (ownLevel - level) + sharedPattern * (centre - ownLevel) : Number.NaN;
  });
}

/**
 * Someone else who types the owner's text. Real people resemble each other more often than normal draws do, so the
 * draw is kept at only a share, `distance`, of its way from the owner.
 */
export function drawStranger(population: Population, profile: Profile, distance: number, random: Random): Habit {
  const levels = population.map(({ strangerLevelSpread }) => strangerLevelSpread * normal(random));
  return averageHabit(population, profile).map((average, j) => {
    const drawn = average + levels[j % 2]! + population[j % 2]!.strangerPatternSpread * normal(random);
    return profile.columns[j]!.centre * (1 - distance) + drawn * distance;
  });
}

/** The habit itself, typed `slower` on the log scale and with no noise, as only a script can. */
export function timingsAt(habit: Habit, slower: number): Timings {
  return habit.map((log, j) => (Number.isNaN(log) ? MISSING : fromLog(log + (j % 2 === GAP ? slower : slower / 2))));
}

export function drawEntry(population: Population, habit: Habit, random: Random): Timings {
  const tempos = population.map(({ tempoNoise }) => tempoNoise * normal(random));
  const timings: number[] = [];
  for (let j = 0; j < habit.length; j++) {
    const hesitation = j % 2 === GAP && random() < HESITATIONS ? -HESITATION_SIZE * Math.log(1 - random()) : 0;
    const log = habit[j]! + tempos[j % 2]! + population[j % 2]!.noise * normal(random) + hesitation;
    timings.push(Number.isNaN(log) ? MISSING : fromLog(log) | 0);
  }
  return timings;
}
