// Tries impostors against a sample of the site's templates. false-accepts.ts makes rates of the scores.
import { hash } from 'node:crypto';
import { setTimeout as sleep, setImmediate as yieldToRequests } from 'node:timers/promises';
import type { Services } from '../../accounts/services.js';
import type { Text } from '../../factors/factor.js';
import { groupName, readGroup } from '../../factors/rhythm/cohort.js';
import { DEVICES, fromBytes, isTimed, TEXTS, templateName } from '../../factors/rhythm/templates.js';
import {
  type Browser,
  type Device,
  MAX_COHORT,
  MAX_TRIES,
  modelImpostors,
  type Sample,
  type Template,
  verify,
} from '../../rhythm/index.js';
import { findSecret, firstSecrets, type ListedSecret } from '../../store/admin-queries.js';
import { associatedDataOf } from '../../store/secrets.js';

export const BROWSERS: readonly Browser[] = ['known', 'new'];

/** Of each text. More would narrow the intervals little, and each costs milliseconds. */
export const TEMPLATES_SAMPLED = 200;
/** How many of each kind try a template. */
const IMPOSTORS = { person: 100, script: 40, other_user: 20 };
const ATTACKERS = { password: ['person', 'script'], phrase: ['other_user', 'script'] } as const;

/** A page waits for no more templates than this. */
const FEW_TEMPLATES = 2;
/** In the background: the wait that lets an answer leave first, and the rest between trials. */
const HEAD_START_MS = 300;
const REST_MS = 2;

/** Impostors of one kind against one template, from one kind of browser. */
interface Result {
  attacker: keyof typeof IMPOSTORS;
  browser: Browser;
  /** The best pooled score of each impostor's tries. */
  scores: number[];
  /** The account whose entries made each score. Empty for modelled impostors. */
  typists: string[];
}

/** `threshold` and `createdAt` are those of the template's account. */
export interface Trial extends Result, Pick<ListedSecret, 'threshold' | 'createdAt'> {
  text: Text;
  device: Device;
}

export interface FarEstimate {
  trials: Trial[];
  /** Templates that have not been tried yet. */
  waiting: number;
}

/**
 * Whether to wait for templates that are new or have changed: `never`, but for a very few; on a `small_site`, where
 * every template is in the sample; or `always`, which on a larger site means for new ones.
 */
export type Wait = 'never' | 'small_site' | 'always';

interface SampledTemplate extends ListedSecret {
  text: Text;
  device: Device;
  /** The accounts whose entries are tried against it. */
  typists: string[];
  /** Changes whenever the results could. */
  version: string;
}

interface Cache {
  results: Map<string, { version: string; results: Result[] }>;
  queue: Promise<unknown>;
  queued: number;
}

const caches = new WeakMap<Services, Cache>();
const keyOf = ({ accountId, name }: ListedSecret): string => associatedDataOf(accountId, name);

/** Ids are random, so the first by id are a fair sample, and much the same one each time. */
async function drawSample({ store, settings }: Services, text: Text): Promise<SampledTemplate[]> {
  const sample: SampledTemplate[] = [];
  for (const device of DEVICES.filter((each) => isTimed(settings, each))) {
    const probes = text === 'phrase' ? await firstSecrets(store.reader, groupName('probes', device), MAX_COHORT) : [];
    // The oldest accounts are the typists, so that a flood of odd ones cannot thin them out.
    const oldest = probes.sort((a, b) => a.createdAt - b.createdAt).slice(0, IMPOSTORS.other_user);
    const probesVersion = hash('sha256', oldest.map(({ accountId, updatedAt }) => accountId + updatedAt).join());
    for (const listed of await firstSecrets(store.reader, templateName(text, device), TEMPLATES_SAMPLED)) {
      const typists = oldest.map(({ accountId }) => accountId).filter((id) => id !== listed.accountId);
      sample.push({ ...listed, text, device, typists, version: `${listed.updatedAt} ${probesVersion}` });
    }
  }
  return sample.sort((a, b) => (a.accountId < b.accountId ? -1 : 1)).slice(0, TEMPLATES_SAMPLED);
}

/** A damaged template matches nobody and is reported when its owner signs in, so it is left out here. */
async function openTemplate({ store }: Services, sampled: SampledTemplate): Promise<Template | undefined> {
  const row = await findSecret(store.reader, sampled.accountId, sampled.name);
  try {
    return row && fromBytes(store.sealer.open(keyOf(sampled), row.sealed)).template;
  } catch {
    return undefined;
  }
}

function bestOfTries(template: Template, entries: Sample[], options: { browser: Browser; text: string }): number {
  const scores = entries.slice(0, MAX_TRIES).map((_, i) => verify(template, entries.slice(0, i + 1), options).score);
  return Math.max(...scores);
}

async function tryTemplate(
  services: Services,
  sampled: SampledTemplate,
  entriesOf: Map<string, Sample[]> | undefined,
  rest: () => Promise<void>,
): Promise<Result[]> {
  const template = await openTemplate(services, sampled);
  if (!template) return [];
  const seed = hash('sha256', keyOf(sampled), 'buffer').readUInt32BE();
  const typists = sampled.typists.filter((id) =>
    entriesOf?.get(id)?.every(({ hold }) => hold.length === template.length),
  );
  const results: Result[] = [];
  for (const attacker of ATTACKERS[sampled.text]) {
    for (const browser of BROWSERS) {
      await rest();
      const scores =
        attacker === 'other_user'
          ? typists.map((id) => bestOfTries(template, entriesOf!.get(id)!, { browser, text: services.phrase }))
          : modelImpostors(template, { count: IMPOSTORS[attacker], seed, browser, attacker });
      results.push({ attacker, browser, scores, typists: attacker === 'other_user' ? typists : [] });
    }
  }
  return results;
}

/** `rest` is awaited between trials, so that sign-ins go on. */
async function tryTemplates(
  services: Services,
  cache: Cache,
  sample: SampledTemplate[],
  rest: () => Promise<void>,
): Promise<void> {
  const entries: Partial<Record<Device, Map<string, Sample[]>>> = {};
  for (const sampled of sample) {
    const { device, version, typists } = sampled;
    if (cache.results.get(keyOf(sampled))?.version === version) continue;
    if (typists.length && !entries[device]) {
      const group = await readGroup(services.store, services.store.reader, 'probes', device);
      entries[device] = new Map(group.map(({ accountId, samples }) => [accountId, samples]));
    }
    cache.results.set(keyOf(sampled), {
      version,
      results: await tryTemplate(services, sampled, entries[device], rest),
    });
  }
}

/** A failure, such as the database closing, reaches only whoever waits. The next estimate tries again. */
function enqueue(cache: Cache, run: () => Promise<void>): Promise<void> {
  cache.queued++;
  const running = cache.queue.then(run);
  cache.queue = running.catch(() => {}).finally(() => cache.queued--);
  return running;
}

/** Each result is kept until its template changes. Templates that are not waited for are tried after the answer. */
export async function estimateFar(services: Services, wait: Wait): Promise<FarEstimate> {
  const samples = await Promise.all(TEXTS.map((text) => drawSample(services, text)));
  const sample = samples.flat();
  const cache: Cache = caches.get(services) ?? { results: new Map(), queue: Promise.resolve(), queued: 0 };
  caches.set(services, cache);
  const keys = new Set(sample.map(keyOf));
  for (const key of cache.results.keys()) if (!keys.has(key)) cache.results.delete(key);

  const isSmallSite = samples.every(({ length }) => length < TEMPLATES_SAMPLED);
  const stale = sample.filter((sampled) => cache.results.get(keyOf(sampled))?.version !== sampled.version);
  const isQuick = stale.length <= FEW_TEMPLATES && !cache.queued;
  const tryGently = (): Promise<void> => tryTemplates(services, cache, stale, () => sleep(REST_MS));
  if (isSmallSite && (wait !== 'never' || isQuick)) {
    await enqueue(cache, () => tryTemplates(services, cache, stale, yieldToRequests));
  } else if (wait === 'always' && cache.results.size < sample.length) {
    await enqueue(cache, tryGently);
  } else if (stale.length && !cache.queued) {
    void enqueue(cache, () => sleep(HEAD_START_MS).then(tryGently));
  }

  const trials = sample.flatMap((sampled) => {
    const { text, device, threshold, createdAt } = sampled;
    const results = cache.results.get(keyOf(sampled))?.results ?? [];
    return results.map((result) => ({ ...result, text, device, threshold, createdAt }));
  });
  return { trials, waiting: sample.filter((sampled) => !cache.results.has(keyOf(sampled))).length };
}
