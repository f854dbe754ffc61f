import type { Meter } from '../meter/index.js';
import type { Store } from '../store/index.js';
import type { Emit } from './events.js';
import type { Hashing } from './passwords/hashing.js';
import type { Settings } from './settings.js';

/** All that the flows work with, once keygait has started. */
export interface Services {
  settings: Settings;
  store: Store;
  meter: Meter;
  hashing: Hashing;
  emit: Emit;
  /** The site's phrase, which people type when their password is filled in. */
  phrase: string;
}
