// The true FARs of a replayed site. Attackers meet each template as it is stored: through the routes, an account has
// only three tries to give.
import { withAccount } from '../src/accounts/transaction.js';
import { NO_VISITOR } from '../src/accounts/visitor.js';
import { type Studied, tuneScript } from '../src/evaluate/rhythm/tuned-script.js';
import { readGroup } from '../src/factors/rhythm/cohort.js';
import { readTemplate } from '../src/factors/rhythm/templates.js';
import { type Browser, type Sample, type Template, thresholdOf, verify } from '../src/rhythm/index.js';
import { shippedModel } from '../src/rhythm/model.js';
import { createTryScorer } from '../src/rhythm/prepared.js';
import { seeded } from '../src/rhythm/random.js';
import { mean } from '../src/rhythm/statistics.js';
import { bestPooled } from '../src/rhythm/verdict.js';
import { attacksBy, type Owner, type Recorded, type Replayed, typedText } from './replay-site.js';

/** A script attacks each group of the accounts in turn, tuned on the others. Each round has other groups. */
const SCRIPT = { groups: 3, rounds: 4, steps: 300, minTypists: 20, recentEntries: 30 };

export interface Victim {
  owner: Owner;
  template: Template;
  attacks: Sample[][];
}

/** `events` attacks got in, of `count`. */
export interface Truth {
  rate: number;
  events: number;
  count: number;
}

/** The cohort does not attack, since templates are evolved against its members and no thief would be one. */
export async function victimsOf({ services, owners }: Replayed, { text, device }: Recorded): Promise<Victim[]> {
  const cohort = await readGroup(services.store, services.store.db, 'cohort', device);
  const lent = new Set(cohort.map(({ accountId }) => owners.find(({ id }) => id === accountId)!.own[0]));
  const victims: Victim[] = [];
  for (const owner of owners) {
    const stored = await withAccount(services, owner.id, NO_VISITOR, async (tx) => readTemplate(tx, text, device));
    const attacks = attacksBy(owner.others.filter((entries) => !lent.has(entries[0])));
    if (stored) victims.push({ owner, template: stored.template, attacks });
  }
  return victims;
}

/** Each account counts alike, as in the console, however many attacks on it were recorded. */
function truthOf(byAccount: boolean[][]): Truth | null {
  const attacked = byAccount.filter(({ length }) => length > 0);
  if (attacked.length === 0) return null;
  const all = attacked.flat();
  const rate = mean(attacked.map((results) => mean(results.map(Number))));
  return { rate, events: all.filter(Boolean).length, count: all.length };
}

/** The other typists of the same text, with three tries. */
export function attackByPeople(victims: Victim[], browser: Browser): Truth | null {
  return truthOf(
    victims.map(({ owner, template, attacks }) => {
      const options = { browser, text: typedText(owner) };
      return attacks.map((entries) =>
        entries.some((_, i) => verify(template, entries.slice(0, i + 1), options).accepted),
      );
    }),
  );
}

/** Null unless enough people typed one text for a script to practise on. */
export function attackByScripts(victims: Victim[], browser: Browser): Truth | null {
  if (victims.length < SCRIPT.minTypists || new Set(victims.map(({ owner }) => owner.label)).size > 1) return null;
  const [threshold, random] = [thresholdOf('balanced', browser), seeded(1)];
  const accounts = victims.map(({ owner, template }): Studied & { results: boolean[] } => ({
    scoreTries: createTryScorer(shippedModel(), template, browser, typedText(owner)),
    recent: owner.own.slice(0, owner.next).slice(-SCRIPT.recentEntries),
    results: [],
  }));
  for (let round = 0; round < SCRIPT.rounds; round++) {
    for (const group of Map.groupBy(accounts, () => Math.floor(SCRIPT.groups * random())).values()) {
      const studied = accounts.filter((account) => !group.includes(account));
      const tries = tuneScript(studied, { threshold, steps: SCRIPT.steps, random });
      for (const { scoreTries, results } of group) results.push(bestPooled(scoreTries, tries) >= threshold);
    }
  }
  return truthOf(accounts.map(({ results }) => results));
}
