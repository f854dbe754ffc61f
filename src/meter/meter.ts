import { KeygaitError } from '../errors.js';
import { type Costs, estimateGuesses, estimateWithout, type FusedModule, fuseAsPaper, normalise } from './fusion.js';
import { KIND, type Kind, type Model, priceShare } from './model/model.js';
import { holdsBannedWord } from './modules/banned.js';
import { priceAdaptive, priceHierarchical } from './modules/chains.js';
import { priceByRank } from './modules/rank.js';
import { type Split, splitPassword } from './modules/split.js';
import { createBlocklist, fallsToBruteForce } from './modules/trivial.js';
import { MAX_GUESSES_LOG10, type MeterOptions, type Policy, resolvePolicy } from './options.js';
import { Lattice } from './patterns/lattice.js';
import { collectBannedWords, collectDetails, type OwnWords } from './patterns/own-words.js';
import type { Stripped } from './patterns/padding.js';
import { stripLongRepeats } from './patterns/repeats.js';
import { explainSplit, makeReason, type Reason, type ReasonCode } from './reasons.js';
import { isPlain, priceCapitals, simplify } from './text.js';
import {
  addModules,
  MAX_REFUSED_SCORE,
  type Modules,
  nameLevel,
  round,
  scoreGuesses,
  type Verdict,
} from './verdict.js';

export interface CheckOptions {
  /** What a guesser knows about the user, such as their name and email. Missing entries are passed over. */
  context?: readonly (string | null | undefined)[] | undefined;
  /** What a guesser knows about the site, such as its name, on top of the meter's own `siteWords`. */
  siteWords?: readonly (string | null | undefined)[] | undefined;
}

export interface Meter {
  readonly policy: Policy;
  check(password: string, options?: CheckOptions): Verdict;
}

/** What to leave out of the default meter, to measure what it adds. */
export interface Ablation {
  readonly module?: FusedModule;
  readonly kinds?: readonly Kind[];
}

/** A password, made ready for the modules. */
interface Subject {
  readonly password: string;
  /** In code points. */
  readonly length: number;
  readonly folded: string;
  readonly capitals: number;
  readonly ownWords: readonly OwnWords[];
}

/** A password's strength, before the policy is applied. */
interface Assessment {
  readonly guessesLog10: number;
  readonly score: number;
  /** Its score if the policy refuses it. */
  readonly refusedScore: number;
  readonly modules: Modules;
  /** Whether a module rules it out whatever its guess count. */
  readonly ruledOut: boolean;
  explain(): ReasonCode[];
}

const MAX_CONTEXT = 64;
const MAX_REASONS = 3;
/** How many characters of a long password are tried first. */
const FIRST_READING = 32;
/** NFC joins at most four code points into one, and a code point is at most two UTF-16 units. */
const MAX_UNITS_A_CHARACTER = 8;

function countCodePoints(text: string): number {
  let count = 0;
  for (let i = 0; i < text.length; i += text.codePointAt(i)! > 0xffff ? 2 : 1) count++;
  return count;
}

function readKnownWords(name: keyof CheckOptions, context: unknown): string[] {
  if (context === undefined || context === null) return [];
  const details = Array.isArray(context) ? context.filter((detail) => (detail ?? '') !== '') : undefined;
  if (details && details.length <= MAX_CONTEXT && details.every((detail) => typeof detail === 'string')) return details;
  throw new KeygaitError('invalid_request', `The ${name} must be a list of at most ${MAX_CONTEXT} strings.`);
}

/** Runs the chains and the ranked list. A guesser with several layers shares the guesses among them. */
function priceWhole(model: Model, folded: string, capitals: number): Costs {
  let adaptive = Infinity;
  let hierarchical = Infinity;
  let rank = Infinity;
  for (const layer of model) {
    const toll = priceShare(layer.share);
    adaptive = Math.min(adaptive, priceAdaptive(layer, folded) + toll);
    hierarchical = Math.min(hierarchical, priceHierarchical(layer, folded) + toll);
    rank = Math.min(rank, priceByRank(layer, folded) + toll);
  }
  return { adaptive, hierarchical, rank, capitals };
}

function assessAsPaper(model: Model, costs: Costs, modules: Modules): Assessment {
  const [blocked, short] = [modules.blocklist === 0, modules.bruteForce === 0];
  const chains = (costs.adaptive + costs.hierarchical) / 2 + costs.capitals;
  // The paper gives no guess count. An entry of the blocklist has some hundreds of neighbours one edit away.
  const blocklistGuesses = Math.log10(model[0].parameters.blocklistSize + 1) + 3;
  const score = fuseAsPaper(model[0], blocked || short, modules.adaptive, modules.hierarchical);
  return {
    guessesLog10: blocked ? Math.min(chains, blocklistGuesses) : chains,
    score,
    refusedScore: score,
    modules,
    ruledOut: blocked || short,
    explain: () => (blocked ? ['common_password'] : short ? ['brute_force'] : []),
  };
}

function assessInFull(costs: Costs, paper: Modules, split: Split, without?: FusedModule): Assessment {
  const { rank } = costs;
  const guessesLog10 = without ? estimateWithout(without, costs, split) : estimateGuesses(costs, split);
  const score = scoreGuesses(guessesLog10);
  const isTrivial = paper.blocklist === 0 || paper.bruteForce === 0;
  return {
    guessesLog10,
    score,
    // As in the paper, what falls to a trivial attack keeps a tenth of its score.
    refusedScore: isTrivial ? score / 10 : Math.min(score, MAX_REFUSED_SCORE),
    modules: addModules(paper, rank, split),
    ruledOut: false,
    explain: () => explainSplit(split, rank < Infinity || paper.blocklist === 0),
  };
}

export function createMeter(model: Model, options: MeterOptions = {}, { module, kinds }: Ablation = {}): Meter {
  const policy = resolvePolicy(options);
  const { parameters, scales } = model[0];
  const lattice = new Lattice(kinds);
  const isBlocked = createBlocklist(model);
  const banned = collectBannedWords(options.bannedWords ?? []);
  const siteWords = [collectDetails(KIND.site, options.siteWords ?? []), banned].filter(({ costs }) => costs.size > 0);

  /** Assesses a password by `text`, which is all of it but its long repeats, or a beginning of that. */
  function assessBy({ password, length, folded, capitals, ownWords }: Subject, text: Stripped): Assessment {
    const costs = priceWhole(model, text.text, capitals);
    const modules = {
      blocklist: isBlocked(folded) ? 0 : 10,
      bruteForce: fallsToBruteForce(password, length, parameters) ? 0 : 10,
      adaptive: round(normalise(costs.adaptive + capitals, scales.adaptive, parameters.steepness)),
      hierarchical: round(normalise(costs.hierarchical + capitals, scales.hierarchical, parameters.steepness)),
    };
    if (policy.fusion === 'paper') return assessAsPaper(model, costs, modules);
    const rank = module === 'rank' ? Infinity : costs.rank;
    return assessInFull(costs, modules, splitPassword(text, { model, ownWords, lattice, rank }), module);
  }

  function assess(subject: Subject): Assessment {
    if (policy.fusion === 'paper') return assessBy(subject, { text: subject.folded, cost: 0 });
    const brief = stripLongRepeats(subject.folded);
    // A long password whose beginning reaches the top of the scale need not be read on, unless it is known whole.
    const mayStop =
      brief.text.length > 1.5 * FIRST_READING &&
      model.every((layer) => priceByRank(layer, brief.text) === Infinity) &&
      subject.ownWords.every(({ costs }) => [...costs.keys()].every((word) => word.length <= FIRST_READING));
    for (let end = FIRST_READING; mayStop && end < brief.text.length; end *= 2) {
      const early = assessBy(subject, { text: brief.text.slice(0, end), cost: 0 });
      if (early.guessesLog10 >= MAX_GUESSES_LOG10) return early;
    }
    return assessBy(subject, brief);
  }

  function refuseUnread(): Verdict {
    const reasons = [makeReason('too_long', policy)];
    const modules = { blocklist: 0, bruteForce: 0, adaptive: 0, hierarchical: 0 };
    return { acceptable: false, score: 0, level: nameLevel(0), guessesLog10: 0, reasons, modules };
  }

  function check(typed: string, checkOptions?: CheckOptions): Verdict {
    if (typeof typed !== 'string') throw new KeygaitError('invalid_request', 'The password must be a string.');
    const details = readKnownWords('context', checkOptions?.context);
    const moreSiteWords = readKnownWords('siteWords', checkOptions?.siteWords);
    if (typed.length > MAX_UNITS_A_CHARACTER * policy.maxLength) return refuseUnread();
    const password = isPlain(typed) ? typed : typed.normalize('NFC');
    const length = countCodePoints(password);
    if (length > policy.maxLength) return refuseUnread();

    const simplified = simplify(password);
    const folded = simplified.toLowerCase();
    const ownWords = [...siteWords];
    if (moreSiteWords.length > 0) ownWords.unshift(collectDetails(KIND.site, moreSiteWords));
    if (details.length > 0) ownWords.unshift(collectDetails(KIND.personal, details));
    const assessment = assess({ password, length, folded, capitals: priceCapitals(simplified, folded), ownWords });
    const guessesLog10 = round(Math.min(assessment.guessesLog10, MAX_GUESSES_LOG10));

    const reasons: Reason[] = [];
    if (length < policy.minLength) reasons.push(makeReason('too_short', policy));
    if (holdsBannedWord(folded, banned)) reasons.push(makeReason('banned_word', policy));
    if (assessment.ruledOut || guessesLog10 < policy.minGuessesLog10) {
      for (const code of assessment.explain().slice(0, MAX_REASONS)) reasons.push(makeReason(code, policy));
      if (reasons.length === 0) reasons.push(makeReason('predictable', policy));
    }
    const acceptable = reasons.length === 0;
    const score = round(acceptable ? assessment.score : assessment.refusedScore);
    const level = nameLevel(acceptable ? score : Math.min(score, MAX_REFUSED_SCORE));
    return { acceptable, score, level, guessesLog10, reasons, modules: assessment.modules };
  }

  return { policy, check };
}
