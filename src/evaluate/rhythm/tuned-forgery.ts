import type { Method } from '../../rhythm/lifecycle.js';
import { createMatcher } from '../../rhythm/matcher.js';
import { prepare } from '../../rhythm/prepared.js';
import { normal, type Random } from '../../rhythm/random.js';
import { type DataSet, forgeAverages } from '../../rhythm/recordings.js';
import { logistic } from '../../rhythm/statistics.js';
import { fromLog, lengthOf, MISSING, timingsOf, toLog } from '../../rhythm/timings.js';
import type { Template, Timings } from '../../rhythm/types.js';
import { bestPooled } from '../../rhythm/verdict.js';
import { splitOthers } from './protocols.js';

const STEPS = 1200;
const LEAST_TYPISTS = 20;
const MOST_STUDIED = 60;

function vary(tries: Timings[], random: Random): Timings[] {
  const change = (ms: number): number => fromLog(toLog(ms) + (random() < 0.8 ? 0.2 : 1) * normal(random));
  return tries.map((timings) => timings.map((ms) => (ms !== MISSING && random() < 0.08 ? change(ms) : ms)));
}

/**
 * A script with no recording of its victim, but much else: it has half of the first text's typists, and the
 * matcher, and climbs to the 3 tries that fool most of their templates. Gives its scores against the other half.
 */
export async function tuneForgery(
  method: Method,
  { accounts, device }: DataSet,
  hasCohort: boolean,
  random: Random,
): Promise<number[]> {
  const first = accounts[0]!;
  const ofText = accounts.filter(({ own }) => own === first.own || first.others.includes(own));
  if (ofText.length < LEAST_TYPISTS) return [];
  const templates: Template[] = [];
  for (const [index, account] of ofText.entries()) {
    const cohort = hasCohort ? splitOthers(account, index).cohort : [];
    templates.push(await createMatcher(method).enrol(account.own.slice(0, 8), { device, cohort }));
  }
  const half = <T>(items: T[], parity: number): T[] => items.filter((_, i) => i % 2 === parity);
  const scores = (against: Template[], tries: Timings[]): number[] =>
    against.map((template) => bestPooled(prepare(method.model, template).scorer, template, tries));
  const studied = half(templates, 0).slice(0, MOST_STUDIED);
  const rate = (tries: Timings[]): number =>
    scores(studied, tries).reduce((sum, score) => sum + logistic(score / 2), 0);

  const start = forgeAverages(half(ofText, 0).map(({ own }) => own)).map((sample) =>
    timingsOf(sample, lengthOf(sample)),
  );
  let best = { tries: start, rating: rate(start) };
  for (let step = 0; step < STEPS; step++) {
    const tries = vary(best.tries, random);
    const rating = rate(tries);
    if (rating > best.rating) best = { tries, rating };
  }
  return scores(half(templates, 1), best.tries);
}
