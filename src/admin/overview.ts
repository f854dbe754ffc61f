// What the console's first page says in words: what has happened, and what to do about it.
import type { Services } from '../accounts/services.js';
import { WEAK_IN_USE } from '../flow/sign-in/monitor.js';
import { STRICTNESS } from '../rhythm/index.js';
import { countInState } from '../store/account-states.js';
import { countRejectedAccounts } from '../store/admin-queries.js';
import { refusalsSince } from '../store/attempts.js';
import type { Tally } from '../store/daily-stats.js';
import { DAY_MS } from '../time.js';
import type { Evidence } from './rates/evidence.js';
import { BROWSERS } from './rates/far-estimate.js';
import type { Figure } from './rates/figure.js';
import { forecastFrr, ownersAmong } from './rates/frr-forecast.js';
import { FINE_UP_TO } from './rates/limits.js';
import { type Rates, ratesOf } from './rates/rates.js';
import { countOf, failed, KINDS, type Test } from './rates/sign-ins.js';
import { USUAL_STRICTNESS } from './rates/what-if.js';
import { stateRulesOf } from './states.js';

/** Most sign-ins are in known browsers, so their limit also serves for the FRR of all browsers, or of one place. */
const HIGH_FRR = FINE_UP_TO.known.frr;
/** The trouble is said to be in one place if that has most of the rejections, this many, and this multiple of the others' rate. */
const TROUBLE = { rejections: 5, factor: 2 };
/** The share of accounts that should have a template before monitoring gives way to enforcing. */
const READY_TO_ENFORCE = 0.8;
/** Accounts in a state are counted no further. */
const MOST_COUNTED = 1000;

const PLACES = {
  touch: ({ device }) => device === 'touch',
  newBrowser: ({ browser }) => browser === 'new',
  phrase: ({ text }) => text === 'phrase',
} satisfies Record<string, Test>;

interface Rejections {
  rejections: number;
  /** Owners' sign-ins that rhythm judged, the rejected ones included. */
  signIns: number;
}

type Place = Rejections & { where: keyof typeof PLACES };

export type NextStep =
  | 'raiseStrictness'
  | 'lowerStrictness'
  | 'helpTouch'
  | 'reviewAttacked'
  | 'reviewLocked'
  | 'helpRejected'
  | 'keepMonitoring'
  | 'enforce'
  | 'wait'
  | 'nothing';

export interface Summary {
  /** `owners` is a lower bound where `atLeast` is set. */
  troubled: Rejections & { owners: number; atLeast: boolean; mostly: Place | null };
  /** Sign-ins with the right password that were never completed: after a failed try, and before any. */
  stopped: { failed: number; untried: number };
  /** Sign-ins that were completed, and then reported as someone else's. */
  intrusions: number;
  /** Accounts that are in these states now, up to `mostCounted`. */
  attacked: number;
  locked: number;
  mostCounted: number;
  /** Monitored sign-ins with a password that would be refused today. */
  weakPasswordSignIns: number;
  nextStep: NextStep;
}

export interface Overview extends Rates {
  summary: Summary;
  fineUpTo: typeof FINE_UP_TO;
  /** Templates that the FARs do not include yet, as just after a start. */
  waiting: number;
}

const rejectionsIn = (judged: Tally[]): Rejections => ({
  rejections: countOf(judged.filter(failed)),
  signIns: countOf(judged),
});

/** Counts tell this long before a rate has enough accounts behind it. */
function placeOfTrouble(judged: Tally[]): Place | null {
  const all = rejectionsIn(judged);
  const places = Object.entries(PLACES).map(([where, isThere]) => ({ where, ...rejectionsIn(judged.filter(isThere)) }));
  const standsOut = ({ rejections, signIns }: Rejections): boolean =>
    rejections >= TROUBLE.rejections &&
    rejections > all.rejections / 2 &&
    rejections / signIns >= (TROUBLE.factor * (all.rejections - rejections)) / (all.signIns - signIns);
  return (places.filter(standsOut).sort((a, b) => b.rejections - a.rejections)[0] as Place | undefined) ?? null;
}

/** Where some accounts sway a figure, it is taken without them. */
const isOver = (limit: number, { tooFew, rate, without }: Figure): boolean =>
  !tooFew && (without?.rate ?? rate!) > limit;

/** The first that applies. A setting that harms the whole site comes before single accounts. */
function chooseNextStep(evidence: Evidence, rates: Rates, summary: Omit<Summary, 'nextStep'>): NextStep {
  const { strictness, typical } = evidence;
  const { observed } = rates.frr;
  const { person, script } = rates.browsers.new.far;
  const owners = ownersAmong(typical);
  const forecast = owners.mode === 'enforced' ? forecastFrr(owners, strictness) : null;
  const frr = (observed.tooFew ? forecast?.rate : observed.rate) ?? 0;
  const place = placeOfTrouble(typical.filter(KINDS.judged));
  const letsInTooMany = isOver(FINE_UP_TO.new.person, person) || isOver(FINE_UP_TO.new.script, script);
  // Accounts that fail on purpose must not talk an admin into a weaker setting.
  const unswayedFrr = observed.without ? Math.min(frr, observed.without.rate ?? 0) : frr;

  if (strictness < USUAL_STRICTNESS.min || letsInTooMany) return 'raiseStrictness';
  if (strictness > USUAL_STRICTNESS.max || (strictness > STRICTNESS.balanced && unswayedFrr > HIGH_FRR))
    return 'lowerStrictness';
  if (place?.where === 'touch' && place.rejections / place.signIns > HIGH_FRR) return 'helpTouch';
  if (summary.attacked) return 'reviewAttacked';
  if (summary.locked) return 'reviewLocked';
  if (frr > HIGH_FRR || BROWSERS.some((browser) => isOver(FINE_UP_TO[browser].frr, rates.browsers[browser].frr)))
    return 'helpRejected';
  if (rates.signIns.monitored > rates.signIns.judged + rates.signIns.unjudged) {
    const { challenged, ready } = rates.monitor;
    return challenged.tooFew || ready.rate! < READY_TO_ENFORCE ? 'keepMonitoring' : 'enforce';
  }
  return observed.tooFew ? 'wait' : 'nothing';
}

export async function readOverview(services: Services, evidence: Evidence): Promise<Overview> {
  const { reader } = services.store;
  const { all, firstDay, waiting } = evidence;
  const rules = stateRulesOf(services);
  const [owners, attacked, locked, refusals] = await Promise.all([
    countRejectedAccounts(reader, firstDay * DAY_MS),
    countInState(reader, rules, 'attacked', MOST_COUNTED),
    countInState(reader, rules, 'locked', MOST_COUNTED),
    refusalsSince(reader, firstDay),
  ]);
  const rates = ratesOf(evidence);
  const judged = all.filter(KINDS.judged);
  const rejected = rejectionsIn(judged);
  const reported = (isKind: Test): number => countOf(all.filter(KINDS.disowned).filter(isKind));
  const summary = {
    troubled: {
      ...rejected,
      owners: owners.accounts,
      atLeast: owners.attempts < rejected.rejections,
      mostly: placeOfTrouble(judged),
    },
    stopped: {
      failed: rates.signIns.abandoned + reported(({ outcome, tries }) => outcome === 'open' && tries > 0),
      untried: rates.signIns.leftUntried + reported(({ outcome, tries }) => outcome === 'open' && tries === 0),
    },
    intrusions: reported(({ outcome }) => outcome !== 'open'),
    attacked,
    locked,
    mostCounted: MOST_COUNTED,
    weakPasswordSignIns: refusals.find(({ reason }) => reason === WEAK_IN_USE)?.count ?? 0,
  };
  return {
    ...rates,
    waiting,
    fineUpTo: FINE_UP_TO,
    summary: { ...summary, nextStep: chooseNextStep(evidence, rates, summary) },
  };
}
