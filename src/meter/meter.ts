import { KeygaitError } from '../errors.js';
import { type Ablation, createAssess } from './assess.js';
import { KIND, type Model } from './model/model.js';
import { holdsBannedWord } from './modules/banned.js';
import { MAX_GUESSES_LOG10, type MeterOptions, type Policy, resolvePolicy } from './options.js';
import { collectBannedWords, collectDetails } from './patterns/known-words.js';
import { makeReason, REASONS, type ReasonCode } from './reasons.js';
import { countCodePoints, fold, isPrintableAscii } from './text.js';
import { MAX_REFUSED_SCORE, nameLevel, round, scoreGuesses, type Verdict } from './verdict.js';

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

const MAX_LIST_LENGTH = 64;
const MAX_REASONS = 3;
/** NFC joins at most four code points into one, and a code point is at most two UTF-16 units. */
const MAX_UNITS_A_CHARACTER = 8;

function readStrings(name: keyof CheckOptions, value: unknown): string[] {
  if (value === undefined || value === null) return [];
  const list = Array.isArray(value) ? value.filter((entry) => (entry ?? '') !== '') : undefined;
  if (list && list.length <= MAX_LIST_LENGTH && list.every((entry) => typeof entry === 'string')) return list;
  throw new KeygaitError('invalid_request', `The ${name} must be a list of at most ${MAX_LIST_LENGTH} strings.`);
}

/** The verdict on a password that is too long to be read. */
function refuseAsTooLong(policy: Policy): Verdict {
  const reasons = [makeReason('too_long', policy)];
  const modules = { blocklist: 0, bruteForce: 0, adaptive: 0, hierarchical: 0 };
  return { acceptable: false, score: 0, level: nameLevel(0), guessesLog10: 0, reasons, modules };
}

export function createMeter(model: Model, options: MeterOptions = {}, ablation: Ablation = {}): Meter {
  const policy = resolvePolicy(options);
  const assess = createAssess(model, policy.fusion, ablation);
  const banned = collectBannedWords(options.bannedWords ?? []);
  const configured = [collectDetails(KIND.site, options.siteWords ?? []), banned].filter(({ costs }) => costs.size > 0);
  const reasons = new Map((Object.keys(REASONS) as ReasonCode[]).map((code) => [code, makeReason(code, policy)]));

  function check(typed: string, checkOptions?: CheckOptions): Verdict {
    if (typeof typed !== 'string') throw new KeygaitError('invalid_request', 'The password must be a string.');
    const details = readStrings('context', checkOptions?.context);
    const siteWords = readStrings('siteWords', checkOptions?.siteWords);
    if (typed.length > MAX_UNITS_A_CHARACTER * policy.maxLength) return refuseAsTooLong(policy);
    const password = isPrintableAscii(typed) ? typed : typed.normalize('NFC');
    const length = countCodePoints(password);
    if (length > policy.maxLength) return refuseAsTooLong(policy);

    const knownWords = [...configured];
    if (siteWords.length > 0) knownWords.unshift(collectDetails(KIND.site, siteWords));
    if (details.length > 0) knownWords.unshift(collectDetails(KIND.personal, details));
    const assessment = assess(password, knownWords);
    const { modules, paperScore } = assessment;
    const guessesLog10 = round(Math.min(assessment.guessesLog10, MAX_GUESSES_LOG10));
    const fallsToTrivialAttack = modules.blocklist === 0 || modules.bruteForce === 0;

    const codes: ReasonCode[] = [];
    if (length < policy.minLength) codes.push('too_short');
    if (banned.costs.size > 0 && holdsBannedWord(fold(password), banned)) codes.push('banned_word');
    if (guessesLog10 < policy.minGuessesLog10 || (policy.fusion === 'paper' && fallsToTrivialAttack)) {
      codes.push(...assessment.explain().slice(0, MAX_REASONS));
      if (codes.length === 0) codes.push('predictable');
    }

    const acceptable = codes.length === 0;
    const fullScore = scoreGuesses(assessment.guessesLog10);
    // As in the paper, what falls to a trivial attack keeps a tenth of its score.
    const refusedScore = fallsToTrivialAttack ? fullScore / 10 : Math.min(fullScore, MAX_REFUSED_SCORE);
    const score = round(paperScore ?? (acceptable ? fullScore : refusedScore));
    const level = nameLevel(acceptable ? score : Math.min(score, MAX_REFUSED_SCORE));
    return {
      acceptable,
      score,
      level,
      guessesLog10,
      reasons: codes.map((code) => ({ ...reasons.get(code)! })),
      modules,
    };
  }

  return { policy, check };
}
