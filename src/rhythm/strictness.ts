import { KeygaitError } from '../errors.js';
import type { Browser, Preset, Strictness } from './types.js';

/** Every score lies in this range. The lowest is kept for tries that can never pass, such as a replay. */
export const SCORE_RANGE: Readonly<{ min: number; max: number }> = Object.freeze({ min: -20, max: 20 });

/** What each preset adds to both thresholds. `balanced` is the default. */
export const STRICTNESS: Readonly<Record<Preset, number>> = Object.freeze({ relaxed: -1, balanced: 0, strict: 1.5 });

const BALANCED_THRESHOLD: Readonly<Record<Browser, number>> = { known: -1, new: 3 };

export function browserOf(browser: Browser = 'new'): Browser {
  if (browser === 'known' || browser === 'new') return browser;
  throw new KeygaitError('invalid_option', "browser must be 'known' or 'new'.");
}

/**
 * A strictness as a number: what it adds to both thresholds.
 *
 * @example
 * strictnessValue('balanced'); // 0
 */
export function strictnessValue(strictness: Strictness = 'balanced'): number {
  if (typeof strictness === 'string' && Object.hasOwn(STRICTNESS, strictness)) return STRICTNESS[strictness];
  if (typeof strictness === 'number' && Number.isFinite(strictness)) return strictness;
  throw new KeygaitError('invalid_option', `strictness must be ${Object.keys(STRICTNESS).join(', ')} or a number.`);
}

/**
 * The lowest score that a strictness accepts from a kind of browser.
 *
 * @example
 * thresholdOf('balanced', 'known') < thresholdOf('balanced', 'new'); // true
 */
export function thresholdOf(strictness?: Strictness, browser?: Browser): number {
  return BALANCED_THRESHOLD[browserOf(browser)] + strictnessValue(strictness);
}
