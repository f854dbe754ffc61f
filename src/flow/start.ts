import type { Emit } from '../accounts/events.js';
import { createHashing, type Hasher } from '../accounts/hashing.js';
import { MINUTE_MS, type Services, type Settings } from '../accounts/services.js';
import { KeygaitError } from '../errors.js';
import { DEVICES, templateName } from '../factors/rhythm/templates.js';
import { loadMeter, type MeterOptions } from '../meter/index.js';
import { DAY_MS } from '../store/attempts.js';
import { openStore, type Store } from '../store/index.js';
import type { Database } from '../store/location.js';
import { prune } from '../store/prune.js';
import { countSecrets } from '../store/secrets.js';
import { settle, writeSetting } from '../store/settings.js';

const DEFAULT_PHRASE = 'the old mill stands near a lake';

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

/** The phrase is stored, since a template of one phrase is useless for another. */
async function settlePhrase({ db }: Store, wanted: string | undefined): Promise<string> {
  const stored = await settle(db, 'phrase', wanted ?? DEFAULT_PHRASE);
  if (wanted === undefined || wanted === stored) return stored;
  for (const device of DEVICES) {
    if (await countSecrets(db, templateName('phrase', device), 1)) {
      throw new KeygaitError('invalid_option', `rhythm.phrase: users have enrolled "${stored}". Set it back to that.`);
    }
  }
  await writeSetting(db, 'phrase', wanted);
  return wanted;
}

function pruneNow({ settings, store }: Services, signal?: AbortSignal): Promise<void> {
  const now = settings.now();
  const loginsBefore = now - 1000 * settings.session.absoluteSeconds;
  return prune(store.db, { now, loginsBefore, attemptsBefore: now - settings.keepAttemptsDays * DAY_MS }, signal);
}

export async function startServices(settings: StartSettings, emit: Emit): Promise<RunningServices> {
  // The model is read while the database opens. Its failure is thrown below, where the store gets closed.
  const parts = Promise.all([loadMeter(settings.password), createHashing(settings.hasher, settings.limits)]);
  parts.catch(() => {});
  const store = await openStore(settings.database, settings.secret, settings.schema);
  try {
    const phrase = await settlePhrase(store, settings.rhythm.phrase);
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
