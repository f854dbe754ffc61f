import { KeygaitError } from '../errors.js';
import type { Preset, Strictness } from './types.js';

/** Every score lies in this range. The lowest is kept for tries that can never pass, such as a replay. */
export const SCORE_RANGE: Readonly<{ min: number; max: number }> = Object.freeze({ min: -20, max: 20 });

/** The threshold of each preset. `balanced` is the default. */
export const STRICTNESS: Readonly<Record<Preset, number>> = Object.freeze({ relaxed: -1, balanced: 0, strict: 1.5 });

/**
 * The lowest score that a strictness accepts.
 *
 * @example
 * thresholdOf('strict') > thresholdOf(); // true
 */
export function thresholdOf(strictness: Strictness = 'balanced'): number {
  if (typeof strictness === 'string' && Object.hasOwn(STRICTNESS, strictness)) return STRICTNESS[strictness];
  if (typeof strictness === 'number' && Number.isFinite(strictness)) return strictness;
  throw new KeygaitError('invalid_option', `strictness must be ${Object.keys(STRICTNESS).join(', ')} or a number.`);
}
