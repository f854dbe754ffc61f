import { createMeter, type Meter } from './meter.js';
import { loadModel } from './model/file.js';
import { checkMeterOptions, type MeterOptions } from './options.js';

export type { CheckOptions, Meter } from './meter.js';
export { checkMeterOptions, type MeterOptions, type Policy, type Preset } from './options.js';
export { makeReason, REASONS, type Reason, type ReasonCode } from './reasons.js';
export type { Level, Modules, Verdict } from './verdict.js';

/**
 * Loads a password meter. Meters that use the same model file share its memory.
 *
 * @example
 * const meter = await loadMeter({ siteWords: ['Acme'] });
 * const { acceptable, reasons } = meter.check('Acme2027!!', { context: ['ada@example.org'] });
 */
export async function loadMeter(options?: MeterOptions): Promise<Meter> {
  const checked = checkMeterOptions(options);
  return createMeter(await loadModel(checked.model), checked);
}
