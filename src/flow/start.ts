import type { Emit } from '../accounts/events.js';
import { createHashing, type Hasher } from '../accounts/passwords/hashing.js';
import type { Services } from '../accounts/services.js';
import { KNOWN_MS } from '../accounts/sessions/browser-tokens.js';
import type { Settings } from '../accounts/settings.js';
import { settlePhrase } from '../factors/rhythm/phrase.js';
import { loadMeter, type MeterOptions } from '../meter/index.js';
import { openStore } from '../store/index.js';
import type { Database } from '../store/location.js';
import { prune } from '../store/prune.js';
import { DAY_MS, MINUTE_MS } from '../time.js';

export interface StartSettings extends Settings {
  secret: string[];
  database: Database;
  schema?: string | undefined;
  password: MeterOptions;
  hasher?: Hasher | undefined;
}

export interface RunningServices extends Services {
  close(): Promise<void>;
}

function pruneNow({ settings, store }: Services, signal?: AbortSignal): Promise<void> {
  const now = settings.now();
  const loginsBefore = now - 1000 * settings.session.absoluteSeconds;
  const attemptsBefore = now - settings.keepAttemptsDays * DAY_MS;
  return prune(store.db, { now, loginsBefore, attemptsBefore, browsersBefore: now - KNOWN_MS }, signal);
}

export async function startServices(settings: StartSettings, emit: Emit): Promise<RunningServices> {
  // The model is read while the database opens. Its failure is thrown below, where the store gets closed.
  const parts = Promise.all([loadMeter(settings.password), createHashing(settings.hasher, settings.limits)]);
  parts.catch(() => {});
  const store = await openStore(settings.database, settings.secret, settings.schema);
  try {
    const phrase = await settlePhrase(store.db, settings.rhythm.phrase, settings.siteLanguage);
    const [meter, hashing] = await parts;
    const services: Services = { settings, store, meter, hashing, emit, phrase };

    const closing = new AbortController();
    let pruning: Promise<void> = Promise.resolve();
    const timer = setInterval(() => {
      pruning = pruning.then(() => pruneNow(services, closing.signal)).catch((error) => emit('error', error));
    }, 5 * MINUTE_MS).unref();

    const close = async (): Promise<void> => {
      clearInterval(timer);
      closing.abort();
      await pruning;
      await store.close();
    };
    return { ...services, close };
  } catch (error) {
    await store.close();
    throw error;
  }
}
