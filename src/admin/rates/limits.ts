import type { Browser } from '../../rhythm/index.js';

/** `person` and `script` are FARs. Null where no rate is a worry. */
export type FineUpTo = Record<'frr' | 'person' | 'script', number | null>;

/**
 * Above these, the console calls a rate high. They are at least twice what the default strictness aims for. A known
 * browser is not meant to stop a script, since that would have to run on the owner's own device.
 */
export const FINE_UP_TO = {
  known: { frr: 0.1, person: 0.1, script: null },
  new: { frr: 0.25, person: 0.02, script: 0.08 },
} as const satisfies Record<Browser, FineUpTo>;
