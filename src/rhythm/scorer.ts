import { blankReading, describeTry, type OwnerView, viewOwner } from './features.js';
import type { CrowdModel } from './model.js';
import { BROWSERS, blankActivity, type Networks, primeUnits, runNetworks } from './network.js';
import type { Profile } from './profile.js';
import { MAX_TIMINGS } from './timings.js';
import type { Browser, Timings } from './types.js';
import type { TypicalTimings } from './typical.js';

/** A gene is a whole number from -127 to 127, and this is what one step of it is worth. */
export const GENE_STEP: number = 1 / 128;
/** The points that the margin gene adds at its highest, and takes off at its lowest. */
const MARGIN_REACH = 4;
/** The evidence that a missing timing costs: more than a stranger gains by leaving a timing out. */
const MISSING_COST = 4;
/** The same right after another missing one, as a correction leaves them. */
const MISSING_RUN_COST = 2;
/** The owner's mean squashed distance from the centre. A wider interval gains beyond it and loses within it. */
const USUAL_DISTANCE = 0.7;

/** All that is worked out once for an owner and a text, so that a try costs little. */
export interface Scorer extends OwnerView {
  networks: Networks;
  primed: Float64Array;
  /** What the sum of the evidence is multiplied by. */
  scale: number;
}

/** A try's score under neutral genes, and how much each gene adds to it. The GA needs nothing else of a try. */
export interface Terms {
  neutral: number;
  /** The margin, and then a weight and an interval for each timing. */
  perGene: Float64Array;
}

export function geneCount(timings: number): number {
  return 1 + 2 * timings;
}

export function createScorer(model: CrowdModel, profile: Profile, typical: TypicalTimings): Scorer {
  const view = viewOwner(profile, typical);
  const networks = model.networks[profile.device];
  return { ...view, networks, primed: primeUnits(networks, view), scale: 1 / Math.sqrt(Math.max(profile.used, 1)) };
}

/** A try's score under these genes. Genes that are left off the end are neutral. */
export function applyGenes({ neutral, perGene }: Terms, genes: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < genes.length; i++) sum += genes[i]! * perGene[i]!;
  return neutral + sum * GENE_STEP;
}

const reading = blankReading();
const activity = blankActivity();
const terms: Terms = { neutral: 0, perGene: new Float64Array(geneCount(MAX_TIMINGS)) };

/**
 * How well a try matches the owner, before calibration. `follows` says that the try last read was the one before it
 * in the same sign-in. The result is overwritten by the next call.
 */
export function readTry(scorer: Scorer, timings: Timings, browser: Browser, follows: boolean): Terms {
  const { networks, profile, primed, scale } = scorer;
  describeTry(scorer, timings, follows ? reading : undefined, reading);
  runNetworks(networks, primed, scale, reading, activity);
  const output = BROWSERS.indexOf(browser);
  const { columns } = profile;
  terms.neutral = activity.scores[output]!;
  terms.perGene[0] = MARGIN_REACH;
  for (let j = 0; j < columns.length; j++) {
    // Return is often pressed before the last key is let go, so the last hold may be missing for free.
    const missed = reading.known[j] || j === columns.length - 1 ? 0 : columns[j]!.presence;
    const extendsRun = j > 0 && !reading.known[j - 1] && columns[j - 1]!.presence > 0;
    terms.neutral -= missed * (extendsRun ? MISSING_RUN_COST : MISSING_COST) * scale;
    terms.perGene[1 + 2 * j] = activity.evidence[output]![j]! * scale;
    terms.perGene[2 + 2 * j] = reading.known[j] ? (Math.abs(reading.deviations[j]!) - USUAL_DISTANCE) * scale : 0;
  }
  return terms;
}

/** A try's terms for a cohort's genes, which are a margin and a weight for each timing, on top of the owner's `genes`. */
export function withoutIntervals(of: Terms, genes: readonly number[]): Terms {
  const perGene = new Float64Array((genes.length + 1) / 2);
  for (let i = 0; i < perGene.length; i++) perGene[i] = of.perGene[Math.max(0, 2 * i - 1)]!;
  return { neutral: applyGenes(of, genes), perGene };
}
