import type { Services } from '../../accounts/services.js';
import { KeygaitError } from '../../errors.js';
import { SCORE_RANGE, STRICTNESS, strictnessValue } from '../../rhythm/index.js';
import { readSetting } from '../../store/settings.js';
import { type Curves, curvesOf, type Point, pointAt } from './curves.js';
import { gatherEvidence } from './evidence.js';
import { farCurve } from './false-accepts.js';
import { NEEDS } from './figure.js';
import { isSwayed, type Rates, ratesOf } from './rates.js';

/**
 * A strictness outside this range always needs confirming. Nothing that an admin or a flood of accounts does to the
 * site's figures can widen it: they can only add a reason to confirm.
 */
export const USUAL_STRICTNESS: Readonly<{ min: number; max: number }> = {
  min: STRICTNESS.relaxed,
  max: 2 * STRICTNESS.strict,
};
/** The share of people with the password who get in from a new browser, and of owners' sign-ins that are rejected. */
const RISKY: Readonly<{ far: number; frr: number }> = { far: 0.1, frr: 0.25 };

export interface WhatIf extends Rates {
  /** The `rhythm.strictness` option, which applies while none is set in the console. */
  configured: number;
  /** Whether one is set in the console, even if it equals the option. */
  overridden: boolean;
  presets: Readonly<Record<string, number>>;
  range: Readonly<{ min: number; max: number }>;
  riskyFar: number;
  /** What a rate needs before it is on a curve. */
  needs: typeof NEEDS;
  curves: Curves;
  /** Some accounts sway the rates, and so the curves. */
  swayed: boolean;
}

const configuredStrictness = ({ settings }: Services): number => strictnessValue(settings.rhythm.strictness);

export async function readWhatIf(services: Services, period: number | undefined): Promise<WhatIf> {
  const evidence = await gatherEvidence(services, period, 'always');
  const rates = ratesOf(evidence);
  return {
    ...rates,
    swayed: isSwayed(rates),
    configured: configuredStrictness(services),
    overridden: (await readSetting(services.store.reader, 'threshold')) !== undefined,
    presets: STRICTNESS,
    range: SCORE_RANGE,
    riskyFar: RISKY.far,
    needs: NEEDS,
    curves: curvesOf(evidence.typical, evidence.trials, evidence.strictness),
  };
}

/** What to expect of a strictness, beside the site's own. */
export interface StrictnessPreview extends Pick<WhatIf, 'needs' | 'swayed'> {
  before: Point;
  after: Point;
  /** The higher FAR of a new browser, however few its trials. Null with none. */
  far: number | null;
  /** Why it needs confirming, in sentences. Empty if it does not. */
  risks: string[];
}

const percent = (rate: number): string => `${(100 * rate).toFixed(1)}%`;

function risksOf({ before, after, far }: Pick<StrictnessPreview, 'before' | 'after' | 'far'>): string[] {
  const strictness = after.threshold;
  const frr = strictness > before.threshold ? (after.frr?.rate ?? 0) : 0;
  const risks = [
    strictness < USUAL_STRICTNESS.min &&
      `A strictness of ${strictness} is below every preset, and makes it easier for anyone who has a password to get in.`,
    strictness > USUAL_STRICTNESS.max &&
      `A strictness of ${strictness} is far above every preset, and may reject most owners.`,
    far !== null &&
      far > RISKY.far &&
      `About ${percent(far)} of impostors who know the password would get in from a new browser.`,
    frr > RISKY.frr && `About ${percent(frr)} of owners’ sign-ins would be rejected.`,
  ];
  return risks.filter((risk) => risk !== false);
}

/** Null stands for the `rhythm.strictness` option. */
export async function previewStrictness(services: Services, wanted: number | null): Promise<StrictnessPreview> {
  const evidence = await gatherEvidence(services, undefined, 'always');
  const { typical, trials, strictness: current } = evidence;
  const strictness = wanted ?? configuredStrictness(services);
  const { measured, modelled } = farCurve(trials, 'new')(strictness);
  const far = measured.count || modelled.count ? Math.max(measured.rate ?? 0, modelled.rate ?? 0) : null;
  const expected = { before: pointAt(typical, trials, current), after: pointAt(typical, trials, strictness), far };
  return { ...expected, risks: risksOf(expected), needs: NEEDS, swayed: isSwayed(ratesOf(evidence)) };
}

/** Refuses a risky strictness that is not confirmed. Gives the FAR to expect of it, or null. */
export async function checkStrictness(
  services: Services,
  wanted: number | null,
  isConfirmed: boolean,
): Promise<number | null> {
  const { far, risks } = await previewStrictness(services, wanted);
  if (risks.length && !isConfirmed) {
    throw new KeygaitError('confirmation_required', `${risks.join(' ')} Confirm it to go ahead.`, { details: { far } });
  }
  return far;
}
