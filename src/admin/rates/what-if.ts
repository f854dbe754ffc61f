import type { Services } from '../../accounts/services.js';
import { KeygaitError } from '../../errors.js';
import { SCORE_RANGE, STRICTNESS, strictnessValue } from '../../rhythm/index.js';
import { type Curves, curvesOf } from './curves.js';
import { farAt } from './false-accepts.js';
import { estimateFar } from './far-estimate.js';
import { gatherEvidence, type Rates, ratesOf } from './rates.js';

/** A threshold that lets in more than this share of impostors needs a confirmation. */
const RISKY_FAR = 0.1;

export interface WhatIf extends Rates {
  /** The threshold of the `strictness` option, which applies while none is set in the console. */
  configured: number;
  presets: Readonly<Record<string, number>>;
  range: Readonly<{ min: number; max: number }>;
  riskyFar: number;
  curves: Curves;
}

export async function readWhatIf(services: Services, period: number | undefined): Promise<WhatIf> {
  const evidence = await gatherEvidence(services, period, true);
  return {
    ...ratesOf(evidence),
    configured: strictnessValue(services.settings.rhythm.strictness),
    presets: STRICTNESS,
    range: SCORE_RANGE,
    riskyFar: RISKY_FAR,
    curves: curvesOf(evidence.tallies, evidence.trials, evidence.threshold),
  };
}

function riskOf(threshold: number, far: number | null, tooFew: boolean): string | undefined {
  if (far !== null && far > RISKY_FAR) {
    return `A threshold of ${threshold} lets in about ${(100 * far).toFixed(1)}% of impostors who know the password.`;
  }
  return tooFew && threshold < STRICTNESS.relaxed
    ? `A threshold of ${threshold} is below every preset, and there are too few templates to tell what it lets in.`
    : undefined;
}

/** Gives the higher of the two FARs, or null. Refuses a risky threshold that is not confirmed. With too few templates to tell, any below the presets is risky. */
export async function vetThreshold(services: Services, threshold: number, confirmed: boolean): Promise<number | null> {
  const { measured, modelled } = farAt((await estimateFar(services, true)).trials, threshold);
  const far = measured.count || modelled.count ? Math.max(measured.rate ?? 0, modelled.rate ?? 0) : null;
  const risk = riskOf(threshold, far, measured.tooFew && modelled.tooFew);
  if (risk && !confirmed) {
    throw new KeygaitError('confirmation_required', `${risk} Confirm it to go ahead.`, { details: { far } });
  }
  return far;
}
