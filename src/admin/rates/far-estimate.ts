import { hash } from 'node:crypto';
import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import type { Services } from '../../accounts/services.js';
import type { Text } from '../../factors/factor.js';
import { groupName, readGroup } from '../../factors/rhythm/cohort.js';
import { DEVICES, fromBytes, isTimed, TEXTS, templateName } from '../../factors/rhythm/templates.js';
import {
  type Device,
  MAX_COHORT,
  MAX_TRIES,
  modelImpostors,
  type Sample,
  type Template,
  verify,
} from '../../rhythm/index.js';
import { findSecret, firstSecrets, type Listed } from '../../store/admin-queries.js';
import { associatedDataOf } from '../../store/secrets.js';

/** Of each text. More would narrow the intervals little, and each costs milliseconds. */
export const TEMPLATES_SURVEYED = 200;
const MODELLED_IMPOSTORS = 100;
const REAL_IMPOSTORS = 20;
/** On a large site: the wait that lets an answer leave first, and the rest between templates. */
const HEAD_START_MS = 300;
const REST_MS = 4;

/** The best pooled score of each impostor's tries against one template. */
interface Result {
  scores: number[];
  /** Whose entries made each score. Modelled impostors are nobody. */
  typists: string[];
}

export interface Trial extends Result {
  text: Text;
  device: Device;
  /** The account's own. */
  threshold: number | null;
}

export interface Survey {
  trials: Trial[];
  /** Templates that have not been tried yet. */
  waiting: number;
}

interface Subject extends Listed {
  text: Text;
  device: Device;
  seed: number;
  probes: string[];
  /** Changes whenever the result could. */
  stamp: string;
}

interface Memory {
  results: Map<string, Result & { stamp: string }>;
  queue: Promise<unknown>;
  /** Runs in the queue. */
  runs: number;
}

const memories = new WeakMap<Services, Memory>();
const keyOf = ({ accountId, name }: Listed): string => associatedDataOf(accountId, name);

function subjectOf(listed: Listed, text: Text, device: Device, lenders: Listed[]): Subject {
  const seed = hash('sha256', `survey\n${keyOf(listed)}`, 'buffer').readUInt32BE();
  const others = lenders.filter(({ accountId }) => accountId !== listed.accountId);
  // Each template starts at a place of its own, so that all the lenders are used.
  const chosen = others.slice(0, REAL_IMPOSTORS).map((_, i) => others[(seed + i) % others.length]!);
  const stamp = [listed, ...chosen].map(({ accountId, updatedAt }) => accountId + updatedAt).join();
  return { ...listed, text, device, seed, probes: chosen.map(({ accountId }) => accountId), stamp };
}

/** Ids are random, so the first by id are a fair sample, and much the same one each time. */
async function drawSample({ store, settings }: Services, text: Text): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const device of DEVICES.filter((each) => isTimed(settings, each))) {
    const lenders = text === 'phrase' ? await firstSecrets(store.reader, groupName('probes', device), MAX_COHORT) : [];
    const templates = await firstSecrets(store.reader, templateName(text, device), TEMPLATES_SURVEYED);
    subjects.push(...templates.map((listed) => subjectOf(listed, text, device, lenders)));
  }
  return subjects.sort((a, b) => (a.accountId < b.accountId ? -1 : 1)).slice(0, TEMPLATES_SURVEYED);
}

/** A damaged template matches nobody and is reported when its owner signs in, so it is left out here. */
async function openTemplate({ store }: Services, subject: Subject): Promise<Template | undefined> {
  const row = await findSecret(store.reader, subject.accountId, subject.name);
  try {
    return row && fromBytes(store.sealer.open(keyOf(subject), row.sealed)).template;
  } catch {
    return undefined;
  }
}

function bestOfTries(template: Template, entries: Sample[]): number {
  return Math.max(...entries.slice(0, MAX_TRIES).map((_, i) => verify(template, entries.slice(0, i + 1)).score));
}

function tryTemplate(template: Template, subject: Subject, lent: Map<string, Sample[]>): Result {
  if (subject.text === 'password') {
    return { scores: modelImpostors(template, { count: MODELLED_IMPOSTORS, seed: subject.seed }), typists: [] };
  }
  const typists = subject.probes.filter((id) => lent.get(id)?.every(({ hold }) => hold.length === template.length));
  return { scores: typists.map((id) => bestOfTries(template, lent.get(id)!)), typists };
}

/** One template at a time, so that sign-ins go on between them. */
async function tryAll(
  services: Services,
  { results }: Memory,
  subjects: Subject[],
  rest: () => Promise<void>,
): Promise<void> {
  const lent: Partial<Record<Device, Map<string, Sample[]>>> = {};
  for (const subject of subjects) {
    const { device, stamp, probes } = subject;
    if (results.get(keyOf(subject))?.stamp === stamp) continue;
    await rest();
    if (probes.length && !lent[device]) {
      const group = await readGroup(services.store, services.store.reader, 'probes', device);
      lent[device] = new Map(group.map(({ accountId, samples }) => [accountId, samples]));
    }
    const template = await openTemplate(services, subject);
    const result = template ? tryTemplate(template, subject, lent[device] ?? new Map()) : { scores: [], typists: [] };
    results.set(keyOf(subject), { ...result, stamp });
  }
}

/** A failure, such as the database closing, reaches only whoever waits. The next survey tries again. */
function enqueue(memory: Memory, run: () => Promise<void>): Promise<void> {
  memory.runs++;
  const running = memory.queue.then(run);
  memory.queue = running.catch(() => {}).finally(() => memory.runs--);
  return running;
}

/**
 * Tries impostors against the site's templates, and remembers each result until its template changes. On a site small
 * enough to be surveyed whole, the answer is up to date. On a larger one, changed templates are tried again after the
 * answer; so are new ones, unless `patient`.
 */
export async function estimateFar(services: Services, patient: boolean): Promise<Survey> {
  const samples = await Promise.all(TEXTS.map((text) => drawSample(services, text)));
  const subjects = samples.flat();
  const memory = memories.get(services) ?? { results: new Map(), queue: Promise.resolve(), runs: 0 };
  memories.set(services, memory);
  const { results } = memory;
  const keys = new Set(subjects.map(keyOf));
  for (const key of results.keys()) if (!keys.has(key)) results.delete(key);

  const whole = samples.every(({ length }) => length < TEMPLATES_SURVEYED);
  const stale = subjects.filter((subject) => results.get(keyOf(subject))?.stamp !== subject.stamp);
  const gently = (): Promise<void> => tryAll(services, memory, stale, () => sleep(REST_MS));
  if (whole) await enqueue(memory, () => tryAll(services, memory, stale, breathe));
  else if (patient && results.size < subjects.length) await enqueue(memory, gently);
  else if (stale.length && !memory.runs) void enqueue(memory, () => sleep(HEAD_START_MS).then(gently));

  const trials = subjects.flatMap((subject) => {
    const { text, device, threshold } = subject;
    const result = results.get(keyOf(subject));
    return result ? [{ text, device, threshold, scores: result.scores, typists: result.typists }] : [];
  });
  return { trials, waiting: subjects.length - trials.length };
}
