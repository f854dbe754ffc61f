import { KeygaitError } from '../../errors.js';
import { GENERATIONS } from '../../rhythm/genetic.js';
import type { CrowdModel } from '../../rhythm/model.js';
import { mean } from '../../rhythm/statistics.js';
import { thresholdOf } from '../../rhythm/strictness.js';
import type { Browser, Device, Preset } from '../../rhythm/types.js';
import { scaledManhattan } from './manhattan.js';
import { createMatcher, type Matcher } from './matcher.js';
import { createPaperMatcher, PAPER_GENERATIONS, staticRule } from './paper.js';
import { type AccountScores, PROTOCOLS, type ProtocolName, runProtocol } from './protocols.js';
import { acceptedShare, type CurvePoint, equalErrorRate, errorCurve, refusedShare } from './rates.js';
import type { DataSet } from './recordings.js';
import { runStress, type Shares } from './stress.js';

export const METHODS = ['keygait', 'paper'] as const;

export interface EvaluationOptions {
  model: CrowdModel;
  method: (typeof METHODS)[number];
  /** By default, each of the method's protocols that some account has enough entries for. */
  protocols?: ProtocolName[];
  /** Also measures keygait's templates with neutral genes. */
  genes?: boolean;
  stress?: boolean;
}

/** Shares from 0 to 1. `null` is one that the protocol does not measure. */
export interface PresetRates {
  impostorsLetIn: number | null;
  ownersAskedToRetype: number | null;
  ownersSentToCode: number | null;
  ownersSentToCodeOnNewDay: number | null;
  forgeriesLetIn: number | null;
}

export interface MatcherResult {
  name: string;
  /** With one threshold for all accounts, as a site has. */
  eer: number;
  /** The mean over accounts, each at its own best threshold, as papers report. */
  meanAccountEer: number;
  /** Only for keygait itself. */
  browser?: Browser;
  presets?: Record<Preset, PresetRates>;
  curve: CurvePoint[];
}

export interface ProtocolResult {
  protocol: ProtocolName;
  title: string;
  accounts: number;
  ownerAttempts: number;
  impostorAttempts: number;
  matchers: MatcherResult[];
}

export interface Evaluation {
  version: 1;
  name: string;
  device: Device;
  protocols: ProtocolResult[];
  stress?: Shares;
}

const PROTOCOLS_OF: Record<EvaluationOptions['method'], ProtocolName[]> = {
  keygait: ['sign-ins', 'phrase', 'published'],
  paper: ['alternate'],
};

function matchersFor({ model, method, genes }: EvaluationOptions): Record<string, Matcher> {
  const keygait = (generations: number, browser: Browser): Matcher => createMatcher({ model, generations }, browser);
  const paper = {
    'paper, evolved': createPaperMatcher(PAPER_GENERATIONS),
    'paper, generation 0': createPaperMatcher(0),
    'paper, static rule': staticRule,
  };
  return {
    ...(method === 'paper' ? paper : {}),
    keygait: keygait(GENERATIONS, 'new'),
    'keygait, known browser': keygait(GENERATIONS, 'known'),
    ...(genes ? { 'keygait, neutral genes': { ...keygait(0, 'new'), browser: undefined } } : {}),
    'scaled Manhattan': scaledManhattan,
  };
}

function summarise(name: string, { browser }: Matcher, found: AccountScores[]): MatcherResult {
  const all = (list: keyof AccountScores): number[] => found.flatMap((account) => account[list] ?? []);
  const scores = { owners: all('owners'), impostors: all('impostors') };
  const hasTries = all('firstTries').length > 0;
  const ratesAt = (threshold: number): PresetRates => ({
    impostorsLetIn: acceptedShare(scores.impostors, threshold),
    ownersAskedToRetype: refusedShare(hasTries ? all('firstTries') : scores.owners, threshold),
    ownersSentToCode: hasTries ? refusedShare(scores.owners, threshold) : null,
    ownersSentToCodeOnNewDay: refusedShare(all('newDays'), threshold),
    forgeriesLetIn: acceptedShare(all('forgeries'), threshold),
  });
  const at = (preset: Preset): PresetRates => ratesAt(thresholdOf(preset, browser));
  return {
    name,
    eer: equalErrorRate(scores),
    meanAccountEer: mean(found.map(equalErrorRate)),
    ...(browser
      ? { browser, presets: { relaxed: at('relaxed'), balanced: at('balanced'), strict: at('strict') } }
      : {}),
    curve: errorCurve(scores),
  };
}

function chooseProtocols(set: DataSet, { method, protocols }: EvaluationOptions): ProtocolName[] {
  const wanted = protocols ?? PROTOCOLS_OF[method];
  if (method === 'paper' && wanted.some((name) => name === 'sign-ins' || name === 'published')) {
    throw new KeygaitError(
      'invalid_option',
      "The paper's method needs a cohort: use the alternate or phrase protocol.",
    );
  }
  const unfit = wanted.filter((name) => !set.accounts.some(PROTOCOLS[name].fits));
  if (unfit.length === wanted.length || (protocols && unfit.length)) {
    const needs = unfit.map((name) => `${name} needs a typist with ${PROTOCOLS[name].needs}`);
    throw new KeygaitError('invalid_file', `Too few entries: ${needs.join('; ')}.`);
  }
  return wanted.filter((name) => !unfit.includes(name));
}

/** Measures a method beside its peers on one data set. */
export async function evaluate(set: DataSet, options: EvaluationOptions): Promise<Evaluation> {
  const protocols: ProtocolResult[] = [];
  for (const protocol of chooseProtocols(set, options)) {
    const matchers: MatcherResult[] = [];
    let found: AccountScores[] = [];
    for (const [name, matcher] of Object.entries(matchersFor(options))) {
      found = await runProtocol(PROTOCOLS[protocol], matcher, set);
      matchers.push(summarise(name, matcher, found));
    }
    protocols.push({
      protocol,
      title: PROTOCOLS[protocol].title,
      accounts: found.length,
      ownerAttempts: found.flatMap(({ owners }) => owners).length,
      impostorAttempts: found.flatMap(({ impostors }) => impostors).length,
      matchers,
    });
  }
  const stress = options.stress
    ? { stress: await runStress({ model: options.model, generations: GENERATIONS }, set) }
    : {};
  return { version: 1, name: set.name, device: set.device, protocols, ...stress };
}
