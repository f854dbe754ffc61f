import { enrolWith, learnWith, type Method } from '../../rhythm/lifecycle.js';
import { createTryScorer } from '../../rhythm/prepared.js';
import { seeded } from '../../rhythm/random.js';
import { thresholdOf } from '../../rhythm/strictness.js';
import { MAX_TRIES, timingsOf } from '../../rhythm/timings.js';
import type { Browser, Device, Timings } from '../../rhythm/types.js';
import { bestPooled } from '../../rhythm/verdict.js';
import { FIRST_ENTRIES } from './protocols.js';
import type { DataSet, RecordedAccount } from './recordings.js';
import { type Studied, tuneScript } from './tuned-script.js';

const MIN_TYPISTS = 20;
/** An account is attacked when it is new, and again after this many entries or as many as were recorded. */
const OLD_AGE = 98;
const RECENT_ENTRIES = 30;

export interface ScriptAttack {
  browser: Browser;
  /** Whether each template has a cohort, as that of a shared phrase does. */
  hasCohort: boolean;
  /** How long the script searches. */
  steps: number;
  seed: number;
  /** The people are split into this many groups. The script attacks each in turn, tuned on all the others. */
  groups?: number;
  /** Where the script aims, if not at the default threshold. */
  threshold?: number;
}

interface Victim extends Studied {
  group: number;
  next: Timings[];
}

/** An account at each of its ages. Its cohort is of its own group, so the script has no recordings of that. */
async function victimsOf(
  method: Method,
  { own, text }: RecordedAccount,
  { group, device, cohort }: { group: number; device: Device; cohort: RecordedAccount[] },
  browser: Browser,
): Promise<Victim[]> {
  const lent = cohort.flatMap((member) => member.own.slice(0, MAX_TRIES));
  let template = await enrolWith(method, own.slice(0, FIRST_ENTRIES), { device, cohort: lent, seed: 1 });
  const victimAt = (at: number): Victim => ({
    group,
    scoreTries: createTryScorer(method.model, template, browser, text),
    recent: own.slice(Math.max(0, at - RECENT_ENTRIES), at),
    next: own.slice(at, at + MAX_TRIES).map((sample) => timingsOf(sample, template.length)),
  });
  const young = victimAt(FIRST_ENTRIES);
  let at = FIRST_ENTRIES;
  for (; at < OLD_AGE && at + 2 * MAX_TRIES <= own.length; at += MAX_TRIES) {
    template = await learnWith(method, template, [own[at]!]);
  }
  return at >= RECENT_ENTRIES / 2 ? [young, victimAt(at)] : [young];
}

/** The scores of a tuned script, and of the owners at the same moments, on each text that enough people typed. */
export async function attackByScript(
  method: Method,
  { accounts, device }: DataSet,
  { browser, hasCohort, steps, seed, groups = 2, threshold = thresholdOf('balanced', browser) }: ScriptAttack,
): Promise<{ scripts: number[]; owners: number[] }> {
  const found = { scripts: [] as number[], owners: [] as number[] };
  const random = seeded(seed);
  for (const label of new Set(accounts.map((account) => account.label))) {
    const people = accounts.filter((each) => each.label === label && each.own.length >= FIRST_ENTRIES + MAX_TRIES);
    if (people.length < MIN_TYPISTS) continue;
    const victims: Victim[] = [];
    for (const [n, account] of people.entries()) {
      const cohort = people.filter((_, i) => hasCohort && i !== n && i % groups === n % groups);
      victims.push(...(await victimsOf(method, account, { group: n % groups, device, cohort }, browser)));
    }
    for (let group = 0; group < groups; group++) {
      const studied = victims.filter((victim) => victim.group !== group);
      const tries = tuneScript(studied, { threshold, steps, random });
      for (const { scoreTries, next } of victims.filter((victim) => victim.group === group)) {
        found.scripts.push(bestPooled(scoreTries, tries));
        found.owners.push(bestPooled(scoreTries, next));
      }
    }
  }
  return found;
}
