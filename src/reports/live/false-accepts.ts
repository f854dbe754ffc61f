import { type Cluster, type Figure, figureOf } from './figure.js';
import type { Trial } from './survey.js';

export interface Far {
  /** Phrase templates against other users' real entries. */
  measured: Figure;
  /** Password templates against modelled impostors. */
  modelled: Figure;
}

type ThresholdFor = (trial: Trial) => number;

function byTemplate(trials: Trial[], thresholdFor: ThresholdFor): Cluster[] {
  return trials.map((trial) => {
    const threshold = thresholdFor(trial);
    let events = 0;
    for (const score of trial.scores) if (score >= threshold) events++;
    return { events, count: trial.scores.length };
  });
}

function byTypist(trials: Trial[], thresholdFor: ThresholdFor): Cluster[] {
  const clusters = new Map<string, Cluster>();
  for (const trial of trials) {
    const threshold = thresholdFor(trial);
    trial.typists.forEach((typist, i) => {
      let cluster = clusters.get(typist);
      if (!cluster) {
        cluster = { events: 0, count: 0 };
        clusters.set(typist, cluster);
      }
      cluster.count++;
      if (trial.scores[i]! >= threshold) cluster.events++;
    });
  }
  return [...clusters.values()];
}

function farOf(trials: Trial[], thresholdFor: ThresholdFor): Far {
  const phrases = trials.filter(({ text }) => text === 'phrase');
  const passwords = trials.filter(({ text }) => text === 'password');
  return {
    // Some templates are easy to pass and some people pass easily, so real trials cluster both ways.
    measured: figureOf('other_users', byTemplate(phrases, thresholdFor), byTypist(phrases, thresholdFor)),
    modelled: figureOf('model', byTemplate(passwords, thresholdFor)),
  };
}

/** As things stand: an account with a threshold of its own is judged by that. */
export const farInForce = (trials: Trial[], site: number): Far => farOf(trials, ({ threshold }) => threshold ?? site);

/** If every account had this threshold. */
export const farAt = (trials: Trial[], threshold: number): Far => farOf(trials, () => threshold);
