import { type Try, thresholdOf, type Verdict, type VerifyOptions, verifyTries } from '../../rhythm/index.js';
import type { Text } from '../factor.js';

/** Keeps a refused try's score out of the tenth that starts at the threshold. */
const JUST_BELOW = 0.01;

const toTenth = (score: number): number => Math.floor(10 * score) / 10;

/**
 * The score to keep for tries whose last one was of `text`, to a tenth.
 *
 * In a new browser the verdict's score depends on the text, and the entries behind it are stored. Whoever had both could
 * test a guess at the password by scoring it, hundreds of times faster than by hashing it. So a password's tries are
 * scored again with no text, and that score is moved to the verdict's side of the threshold.
 */
export function storedScore(text: Text, tries: Try[], options: VerifyOptions, verdict: Verdict): number {
  if (text === 'phrase' || options.browser === 'known') return toTenth(verdict.score);
  const withoutText = tries.map(({ template, sample }) => ({ template, sample }));
  const { score } = verifyTries(withoutText, options);
  const threshold = thresholdOf(options.strictness, options.browser);
  return toTenth(verdict.accepted ? Math.max(score, threshold) : Math.min(score, threshold - JUST_BELOW));
}
