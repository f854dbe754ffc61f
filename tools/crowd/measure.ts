import { createMatcher } from '../../src/evaluate/rhythm/matcher.js';
import { FIRST_ENTRIES, liveAccount, PROTOCOLS } from '../../src/evaluate/rhythm/protocols.js';
import type { DataSet } from '../../src/evaluate/rhythm/recordings.js';
import type { Method } from '../../src/rhythm/lifecycle.js';
import { BROWSERS } from '../../src/rhythm/network.js';
import { createTryScorer } from '../../src/rhythm/prepared.js';
import { below, pick, seeded } from '../../src/rhythm/random.js';
import { MAX_TRIES, timingsOf } from '../../src/rhythm/timings.js';
import type { Browser, Sample, Template } from '../../src/rhythm/types.js';
import { bestPooled } from '../../src/rhythm/verdict.js';

/** About this many strangers attack each set, which is enough to see a rate of a few in a thousand. */
const STRANGERS = 6000;
/** An account is young for this many sign-ins. */
const YOUNG_SIGN_INS = 4;

/** The scores of sign-ins in one kind of browser. */
export interface SignInScores {
  owners: number[];
  firstTries: number[];
  newDays: number[];
  young: number[];
  strangers: number[];
}

export interface Lives extends Record<Browser, SignInScores> {
  /** The template at each sign-in. */
  templates: Template[];
}

/** The sign-ins protocol in both kinds of browser at once, with more strangers for each sign-in. */
export async function measureLives(method: Method, set: DataSet): Promise<Lives> {
  const blank = (): SignInScores => ({ owners: [], firstTries: [], newDays: [], young: [], strangers: [] });
  const lives: Lives = { known: blank(), new: blank(), templates: [] };
  const signIns = set.accounts.reduce((sum, { own }) => sum + Math.max(0, own.length - FIRST_ENTRIES) / MAX_TRIES, 0);
  const strangersEach = Math.min(20, Math.ceil(STRANGERS / signIns));
  const random = seeded(1);
  for (const [index, account] of set.accounts.entries()) {
    if (!PROTOCOLS['sign-ins'].fits(account)) continue;
    await liveAccount(createMatcher(method, 'known'), set, index, ({ template, at, tries, attack }) => {
      const attacks = Array.from({ length: strangersEach - 1 }, () => {
        const entries = pick(account.others, random);
        const from = below(Math.max(1, entries.length - MAX_TRIES + 1), random);
        return entries.slice(from, from + MAX_TRIES);
      });
      lives.templates.push(template);
      for (const browser of BROWSERS) {
        const scoreTries = createTryScorer(method.model, template, browser, account.text);
        const best = (samples: Sample[]): number =>
          bestPooled(
            scoreTries,
            samples.map((sample) => timingsOf(sample, template.length)),
          );
        const [found, score] = [lives[browser], best(tries)];
        found.owners.push(score);
        found.firstTries.push(best(tries.slice(0, 1)));
        found.strangers.push(...[attack, ...attacks].map(best));
        if (account.sittings[at] !== account.sittings[at - MAX_TRIES]) found.newDays.push(score);
        if (at < FIRST_ENTRIES + YOUNG_SIGN_INS * MAX_TRIES) found.young.push(score);
      }
    });
  }
  return lives;
}

/** At most `count` of the items, evenly spread. */
export function thinned<T>(items: readonly T[], count: number): T[] {
  return items.filter((_, i) => i % Math.ceil(items.length / count) === 0);
}
