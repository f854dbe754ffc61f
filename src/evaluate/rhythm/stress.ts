import { forgetWith, learnWith, type Method } from '../../rhythm/lifecycle.js';
import { prepare, repeatsAny } from '../../rhythm/prepared.js';
import { normal, type Random, seeded } from '../../rhythm/random.js';
import { mean } from '../../rhythm/statistics.js';
import { thresholdOf } from '../../rhythm/strictness.js';
import { MAX_TRIES, MISSING, sampleOf, timingsOf, toLog } from '../../rhythm/timings.js';
import type { Sample, Template } from '../../rhythm/types.js';
import { mapTimings, withCoarseTimer, withoutHolds, withTypo } from './distortions.js';
import { createMatcher } from './matcher.js';
import { bestScore, liveAccount, type Moment, PROTOCOLS, splitOthers } from './protocols.js';
import { type DataSet, forgeAverages, mapSamples } from './recordings.js';
import { attackByScript } from './script-attack.js';

/** How often each thing happened, by its description. */
export type Shares = Record<string, { share: number; count: number }>;

/** Intrusions are tried at every this many sign-ins, since each one evolves a template. */
const INTRUSION_EVERY = 5;
const INTRUDER_TAG = 1;
const SCRIPT_STEPS = 400;

interface Trial {
  method: Method;
  random: Random;
  passes(template: Template, tries: Sample[]): boolean;
  note(what: string, happened: boolean): void;
}

function blank(sample: Sample, isBlanked: (j: number) => boolean): Sample {
  return {
    hold: sample.hold.map((ms, key) => (isBlanked(2 * key) ? null : ms)),
    gap: sample.gap.map((ms, key) => (isBlanked(2 * key + 1) ? null : ms)),
  };
}

/** Blanks the `count` timings that are furthest from `aim`, which is on the log scale. */
function blankFurthest(sample: Sample, aim: readonly number[], count: number): Sample {
  const distances = timingsOf(sample, sample.hold.length).map((ms, j) =>
    ms === MISSING ? 0 : Math.abs(toLog(ms) - aim[j]!) || 0,
  );
  const limit = distances.toSorted((a, b) => b - a)[count] ?? 0;
  return blank(sample, (j) => distances[j]! > limit);
}

function tryBlanking(
  { random, passes, note }: Trial,
  { template, tries, attack }: Moment<Template>,
  average: Sample,
): void {
  const centres = prepare(template).profile.columns.map(({ centre }) => centre);
  const crowd = timingsOf(average, template.length).map(toLog);
  const ways: Record<string, (sample: Sample) => Sample> = {
    'one gap': (sample) => withTypo(sample, random),
    'a quarter at random': (sample) => blank(sample, () => random() < 0.25),
    'every hold': withoutHolds,
    'the 3 least average timings': (sample) => blankFurthest(sample, crowd, 3),
    'the timing least like the owner': (sample) => blankFurthest(sample, centres, 1),
    'the 3 timings least like the owner': (sample) => blankFurthest(sample, centres, 3),
    'the third least like the owner': (sample) => blankFurthest(sample, centres, Math.floor(centres.length / 3)),
  };
  for (const [way, change] of Object.entries(ways))
    note(`impostors let in, blanking ${way}`, passes(template, attack.map(change)));
  note('owners asked to retype, after one corrected typo', !passes(template, [withTypo(tries[0]!, random)]));
  note(
    'owners sent to a code, with a corrected typo in each try',
    !passes(
      template,
      tries.map((sample) => withTypo(sample, random)),
    ),
  );
}

function tryReplays({ random, passes, note }: Trial, { template, tries }: Moment<Template>): void {
  const recorded = sampleOf(template.entries.at(-1)!.timings);
  const ways: Record<string, (ms: number) => number> = {
    exact: (ms) => ms,
    'shifted by 10 ms': (ms) => ms + 10,
    'slowed by 7%': (ms) => ms * 1.07,
    'noise of up to 3 ms': (ms) => ms + 3 * (2 * random() - 1),
    'noise of up to 5 ms': (ms) => ms + 5 * (2 * random() - 1),
    'noise of up to 20 ms': (ms) => ms + 20 * (2 * random() - 1),
  };
  for (const [way, change] of Object.entries(ways)) {
    if (template.length === recorded.hold.length)
      note(`replays let in, ${way}`, passes(template, [mapTimings(recorded, change)]));
  }
  const prepared = prepare(template);
  for (const sample of tries)
    note('real entries taken for a replay', repeatsAny(timingsOf(sample, template.length), prepared.entries, prepared));
}

/** An impostor is let in, as by a stolen code, and comes back with their next entries. */
async function tryIntrusion(
  { method, passes, note }: Trial,
  { template, tries, impostor, attack }: Moment<Template>,
): Promise<void> {
  const after = impostor.indexOf(attack.at(-1)!) + 1;
  const comeback = impostor.slice(after, after + MAX_TRIES);
  if (!comeback.length) return;
  for (const [what, learned] of Object.entries({ '1 entry': attack.slice(0, 1), '3 entries': attack })) {
    const tainted = await learnWith(method, template, learned, INTRUDER_TAG);
    note(`intruders let in again, after ${what} of theirs was learned`, passes(tainted, comeback));
    note(`owners sent to a code, after ${what} of an intruder was learned`, !passes(tainted, tries));
    if (learned === attack)
      note(
        'intruders let in again, after those were forgotten',
        passes(await forgetWith(method, tainted, INTRUDER_TAG), comeback),
      );
  }
}

async function tryCohorts({ method, random, passes, note }: Trial, set: DataSet, index: number): Promise<void> {
  const { own, others } = set.accounts[index]!;
  const { cohort, attacks } = splitOthers(set.accounts[index]!, index);
  const average = forgeAverages(others)[0]!;
  const cohorts: Record<string, Sample[]> = {
    'no cohort': [],
    'a real cohort': cohort,
    'a cohort of absurd fakes': cohort.map((sample) => mapTimings(sample, () => 5000 * random())),
    'a cohort of identical fakes': cohort.map(() => cohort[0]!),
    'a cohort of average fakes': cohort.map(() => mapTimings(average, (ms) => ms + 3 * normal(random))),
  };
  for (const [what, samples] of Object.entries(cohorts)) {
    const template = await createMatcher(method, 'known').enrol(own.slice(0, 5), {
      device: set.device,
      cohort: samples,
      seed: 1,
    });
    for (const sample of attacks) note(`impostors let in on one try, with ${what}`, passes(template, [sample]));
    for (const sample of own.slice(5, 10)) note(`owners asked to retype, with ${what}`, !passes(template, [sample]));
  }
}

/** Measures a known browser's default threshold, the more lenient one, under attacks and bad conditions. */
export async function runStress(method: Method, set: DataSet): Promise<Shares> {
  const matcher = createMatcher(method, 'known');
  const outcomes = new Map<string, number[]>();
  const trial: Trial = {
    method,
    random: seeded(1),
    passes: (template, tries) => bestScore(matcher, template, tries) >= thresholdOf('balanced', 'known'),
    note(what, happened) {
      if (!outcomes.has(what)) outcomes.set(what, []);
      outcomes.get(what)!.push(happened ? 1 : 0);
    },
  };
  const noteBoth = (condition: string, { template, tries, attack }: Moment<Template>): void => {
    trial.note(`impostors let in${condition}`, trial.passes(template, attack));
    trial.note(`owners asked to retype${condition}`, !trial.passes(template, tries.slice(0, 1)));
    trial.note(`owners sent to a code${condition}`, !trial.passes(template, tries));
  };
  const coarse = mapSamples(set, (sample) => withCoarseTimer(sample, trial.random));
  for (const [index, account] of set.accounts.entries()) {
    if (!PROTOCOLS['sign-ins'].fits(account)) {
      if (PROTOCOLS.phrase.fits(account)) await tryCohorts(trial, set, index);
      continue;
    }
    const average = forgeAverages(account.others)[0]!;
    let visits = 0;
    await liveAccount(matcher, set, index, async (moment) => {
      noteBoth('', moment);
      tryBlanking(trial, moment, average);
      tryReplays(trial, moment);
      if (visits++ % INTRUSION_EVERY === 0) await tryIntrusion(trial, moment);
    });
    await liveAccount(matcher, coarse, index, (moment) => noteBoth(', with 16.7 ms timers', moment));
  }
  for (const hasCohort of [false, true]) {
    const { scripts } = await attackByScript(method, set, { browser: 'new', hasCohort, steps: SCRIPT_STEPS, seed: 1 });
    const what = `tuned scripts let in, in a new browser, with ${hasCohort ? 'a' : 'no'} cohort`;
    for (const score of scripts) trial.note(what, score >= thresholdOf());
  }
  return Object.fromEntries([...outcomes].map(([what, each]) => [what, { share: mean(each), count: each.length }]));
}
