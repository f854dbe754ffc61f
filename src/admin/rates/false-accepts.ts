import type { Trial } from './far-estimate.js';
import { type Cluster, type Figure, figureOf } from './figure.js';

export interface Far {
  /** Phrase templates against other users' real entries. */
  measured: Figure;
  /** Password templates against modelled impostors. */
  modelled: Figure;
}

function scoresByTypist(trials: Trial[]): number[][] {
  const scores = new Map<string, number[]>();
  for (const trial of trials) {
    trial.typists.forEach((typist, i) => {
      if (!scores.has(typist)) scores.set(typist, []);
      scores.get(typist)!.push(trial.scores[i]!);
    });
  }
  return [...scores.values()];
}

function accepted(scores: number[], threshold: number): Cluster {
  let events = 0;
  for (let i = 0; i < scores.length; i++) events += Number(scores[i]! >= threshold);
  return { events, count: scores.length };
}

/** Gives both FARs as a function of a threshold that every account has. */
export function farCurve(trials: Trial[]): (threshold: number) => Far {
  const phrases = trials.filter(({ text }) => text === 'phrase');
  const passwords = trials.filter(({ text }) => text === 'password').map(({ scores }) => scores);
  // Some templates are easy to pass and some people pass easily, so real trials cluster both ways.
  const real = [phrases.map(({ scores }) => scores), scoresByTypist(phrases)];
  return (threshold) => {
    const count = (groups: number[][]): Cluster[] => groups.map((scores) => accepted(scores, threshold));
    return { measured: figureOf('other_users', ...real.map(count)), modelled: figureOf('model', count(passwords)) };
  };
}

export const farAt = (trials: Trial[], threshold: number): Far => farCurve(trials)(threshold);

/** As things stand: an account with a threshold of its own is judged by that. */
export function farInForce(trials: Trial[], site: number): Far {
  const levelled = trials.map((trial) => {
    const { threshold, scores } = trial;
    return threshold === null ? trial : { ...trial, scores: scores.map((score) => score - threshold + site) };
  });
  return farAt(levelled, site);
}
