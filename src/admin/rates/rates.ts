import type { Services } from '../../accounts/services.js';
import { siteStrictness } from '../../accounts/strictness.js';
import { IDLE_MS } from '../../flow/pending.js';
import { type AccountCounts, countAccounts } from '../../store/admin-queries.js';
import { countOpen } from '../../store/attempts.js';
import { type Day, foldChanges, readDays, type Tally } from '../../store/daily-stats.js';
import { DAY_MS } from '../../time.js';
import { type Far, farInForce } from './false-accepts.js';
import { estimateFar, type Survey } from './far-estimate.js';
import { censusOf, type Figure } from './figure.js';
import {
  confirmedFar,
  confirmedFrr,
  countOf,
  firstTryFrr,
  KINDS,
  observedFrr,
  withoutSample,
  wouldBeChallenged,
} from './sign-ins.js';

/** All that the figures of one period are made from. */
export interface Evidence extends Survey {
  firstDay: number;
  today: number;
  threshold: number;
  days: Day[];
  tallies: Tally[];
  accounts: AccountCounts;
  underWay: { tried: number; all: number };
}

export interface Rates {
  /** The sign-ins are those from this day on, in UTC. The FARs are of the templates as they are now. */
  since: string;
  threshold: number;
  frr: { observed: Figure; firstTry: Figure; confirmed: Figure };
  far: Far & { confirmed: Figure };
  monitor: { challenged: Figure; noSample: Figure; ready: Figure };
  signIns: Record<'judged' | 'unjudged' | 'monitored' | 'abandoned' | 'leftUntried' | 'underWay' | 'disowned', number>;
}

export const dateOf = (day: number): string => new Date(day * DAY_MS).toISOString().slice(0, 10);

/** `period` is in days, today included; without one, all that is kept. `patient` is as for `takeSurvey`. */
export async function gatherEvidence(
  services: Services,
  period: number | undefined,
  patient: boolean,
): Promise<Evidence> {
  const { store, settings } = services;
  const now = settings.now();
  const today = Math.floor(now / DAY_MS);
  const firstDay = today - Math.min((period ?? Infinity) - 1, settings.keepAttemptsDays, today);
  const [days, underWay, accounts, threshold, survey] = await Promise.all([
    foldChanges(store.db).then(() => readDays(store.reader, firstDay)),
    countOpen(store.reader, Math.max(now - IDLE_MS.verify, firstDay * DAY_MS)),
    countAccounts(store.reader),
    siteStrictness(services, store.reader),
    estimateFar(services, patient),
  ]);
  const tallies = days.flatMap((day) => day.tallies);
  return { firstDay, today, threshold, days, tallies, accounts, underWay, ...survey };
}

export function ratesOf({ firstDay, threshold, tallies, trials, accounts, underWay }: Evidence): Rates {
  const count = (kind: keyof typeof KINDS): number => countOf(tallies.filter(KINDS[kind]));
  const abandoned = Math.max(0, count('abandoned') - underWay.tried);
  return {
    since: dateOf(firstDay),
    threshold,
    frr: { observed: observedFrr(tallies), firstTry: firstTryFrr(tallies), confirmed: confirmedFrr(tallies) },
    far: { ...farInForce(trials, threshold), confirmed: confirmedFar(tallies) },
    monitor: {
      challenged: wouldBeChallenged(tallies),
      noSample: withoutSample(tallies),
      ready: censusOf(accounts.enrolled, accounts.accounts),
    },
    signIns: {
      judged: count('judged'),
      unjudged: count('unjudged'),
      monitored: count('monitored'),
      abandoned,
      leftUntried: Math.max(0, count('unfinished') - underWay.all - abandoned),
      underWay: underWay.all,
      disowned: count('disowned'),
    },
  };
}

export async function readRates(services: Services, period?: number): Promise<Rates> {
  return ratesOf(await gatherEvidence(services, period, true));
}
