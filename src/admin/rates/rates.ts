import type { Services } from '../../accounts/services.js';
import type { Browser } from '../../rhythm/index.js';
import { dateOf, type Evidence, gatherEvidence } from './evidence.js';
import { type Far, farInForce } from './false-accepts.js';
import { censusOf, type Figure, type Range } from './figure.js';
import { forecastFrr, ownersAmong } from './frr-forecast.js';
import {
  confirmedFar,
  confirmedFrr,
  countOf,
  firstTryFrr,
  KINDS,
  observedFrr,
  scoredOwner,
  withoutSample,
  wouldBeChallenged,
} from './sign-ins.js';

export interface BrowserRates {
  frr: Figure;
  /** While `frr` has too few sign-ins: what those at earlier strictnesses foretell of it, if they are enough. */
  frrForecast: Range | null;
  far: Far;
}

type SignInKind =
  'judged' | 'unjudged' | 'monitored' | 'restarted' | 'abandoned' | 'leftUntried' | 'underWay' | 'disowned';

export interface Rates {
  /** The sign-ins are those from this day on, in UTC. The FARs are of the templates as they are now. */
  since: string;
  /** The site's strictness. */
  threshold: number;
  /** Of all browsers. */
  frr: { observed: Figure; firstTry: Figure; confirmed: Figure };
  /** `measured` and `modelled` are of a new browser, where a thief nearly always is. */
  far: { measured: Figure; modelled: Figure; confirmed: Figure };
  browsers: Record<Browser, BrowserRates>;
  monitor: { challenged: Figure; noSample: Figure; ready: Figure };
  signIns: Record<SignInKind, number>;
  /** Owners' scored sign-ins that are not in the rates, by the reason. */
  leftOut: { busyAccounts: number; otherStrictness: number };
}

function browserRatesOf({ typical, inForce, trials, strictness, now }: Evidence, browser: Browser): BrowserRates {
  const frr = observedFrr(inForce.filter((tally) => tally.browser === browser));
  const owners = ownersAmong(typical);
  const hasEarlier = owners.mode === 'enforced' && owners.tallies.some((tally) => tally.strictness !== strictness);
  const frrForecast = frr.tooFew && hasEarlier ? forecastFrr(owners, strictness, browser) : null;
  return { frr, frrForecast, far: farInForce(trials, browser, strictness, now) };
}

function countSignIns({ all, underWay }: Evidence): Rates['signIns'] {
  const count = (kind: keyof typeof KINDS): number => countOf(all.filter(KINDS[kind]));
  const abandoned = Math.max(0, count('abandoned') - underWay.tried);
  return {
    judged: count('judged'),
    unjudged: count('unjudged'),
    monitored: count('monitored'),
    restarted: count('restarted'),
    abandoned,
    leftUntried: Math.max(0, count('unfinished') - underWay.all - abandoned),
    underWay: underWay.all,
    disowned: count('disowned'),
  };
}

export function ratesOf(evidence: Evidence): Rates {
  const { firstDay, strictness, all, typical, inForce, accounts } = evidence;
  const browsers = { known: browserRatesOf(evidence, 'known'), new: browserRatesOf(evidence, 'new') };
  const { measured, modelled } = browsers.new.far;
  const scored = (tallies: Evidence['all']): number => countOf(tallies.filter(scoredOwner));
  return {
    since: dateOf(firstDay),
    threshold: strictness,
    frr: { observed: observedFrr(inForce), firstTry: firstTryFrr(inForce), confirmed: confirmedFrr(typical) },
    far: { measured, modelled, confirmed: confirmedFar(typical) },
    browsers,
    monitor: {
      challenged: wouldBeChallenged(inForce),
      noSample: withoutSample(typical),
      ready: censusOf(accounts.enrolled, accounts.accounts),
    },
    signIns: countSignIns(evidence),
    leftOut: { busyAccounts: scored(all) - scored(typical), otherStrictness: scored(typical) - scored(inForce) },
  };
}

/** Whether some accounts sway a rate that a strictness is chosen by. */
export const isSwayed = ({ browsers, monitor }: Rates): boolean =>
  [monitor.challenged, ...Object.values(browsers).flatMap(({ frr, far }) => [frr, far.person, far.script])].some(
    ({ without }) => without !== undefined,
  );

export async function readRates(services: Services, period?: number): Promise<Rates> {
  return ratesOf(await gatherEvidence(services, period, 'always'));
}
