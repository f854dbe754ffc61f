import { withCurrentGenes } from './codec.js';
import { type CrowdModel, offsetOf } from './model.js';
import { fitProfile, type Profile } from './profile.js';
import { closeness, isCopy } from './replay.js';
import { applyGenes, createScorer, readTry, type Scorer, withoutIntervals } from './scorer.js';
import type { Browser, Template, Timings } from './types.js';
import { estimateTypical, keysOf, tellingShare, typicalOfCohort } from './typical.js';

/** What follows from a template's entries. It is kept beside the template, which stays plain data. */
export interface Prepared {
  profile: Profile;
  entries: Timings[];
  closeness: number;
}

const cache = new WeakMap<Template['entries'], Prepared>();

export function prepare(template: Pick<Template, 'entries' | 'device'>): Prepared {
  let prepared = cache.get(template.entries);
  if (!prepared) {
    const entries = template.entries.map(({ timings }) => timings);
    prepared = { profile: fitProfile(entries, template.device), entries, closeness: closeness(entries) };
    cache.set(template.entries, prepared);
  }
  return prepared;
}

/** Whether a try is a copy of any of `originals`, judged by how alike this owner's entries are. */
export function repeatsAny(timings: Timings, originals: readonly Timings[], prepared: Prepared): boolean {
  return originals.some((original) => isCopy(timings, original, prepared.closeness));
}

/** Gives the score of each try of one sign-in, oldest first. */
export type TryScorer = (tries: readonly Timings[]) => number[];

/**
 * Scores tries on a template. A known browser's scores never depend on the text: its entries are stored, and a stored
 * score beside them would let whoever reads both test guesses at the password.
 */
export function createTryScorer(model: CrowdModel, template: Template, browser: Browser, text?: string): TryScorer {
  const { device, length, genes, cohort } = withCurrentGenes(template);
  const { profile } = prepare(template);
  const typed = keysOf(text, length);
  const keys = browser === 'new' ? typed : undefined;
  const offset = offsetOf(model.calibrations[browser], profile, tellingShare(keys, device));
  const estimate = estimateTypical(model.text, keys, length, device);
  const alone = createScorer(model, profile, estimate);
  const amongCohort: Scorer | null = cohort && createScorer(model, profile, typicalOfCohort(cohort, estimate));

  return (tries: readonly Timings[]): number[] => {
    const scores = tries.map((timings, i) => applyGenes(readTry(alone, timings, browser, i > 0), genes) - offset);
    if (!cohort || !amongCohort) return scores;
    // The lower score counts, so no cohort, however it was faked, lets in a try that would fail without it.
    return tries.map((timings, i) => {
      const terms = withoutIntervals(readTry(amongCohort, timings, browser, i > 0), genes);
      return Math.min(scores[i]!, applyGenes(terms, cohort.genes) - offset);
    });
  };
}
